// What the passes that decode MoveNet's trunk share. Each search for a best cell takes two: one finds the best of each
// row, and the next the best of those. It expects no macros.

const int kKeypoints = 17;
uniform ivec2 cells;

int indexOf(int map, ivec2 cell) { return (map * cells.y + cell.y) * cells.x + cell.x; }

// The column of the best cell in a row of the first tensor, and its value over its distance from `expected`.
vec4 bestInRow(int map, int y, vec2 expected) {
  vec2 best = vec2(0, -1);
  for (int x = 0; x < cells.x; ++x) {
    float value = tensor0(indexOf(map, ivec2(x, y))) / (distance(vec2(x, y), expected) + 1.8);
    if (value > best.y) best = vec2(x, value);
  }
  return vec4(best, 0, 0);
}

ivec2 bestCell(sampler2D bests, int map) {
  vec3 best = vec3(0, 0, -1);
  for (int y = 0; y < cells.y; ++y) {
    vec2 row = texelFetch(bests, ivec2(y, map), 0).xy;
    if (row.y > best.z) best = vec3(row.x, y, row.y);
  }
  return ivec2(best.xy);
}
