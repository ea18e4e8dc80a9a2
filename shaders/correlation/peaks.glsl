// The best of each block of scores, if it is a peak: its shift in cells, the filter's response, and the contrast of
// colour. Otherwise the contrast is -1. The blocks cover the shifts at which the filter does not wrap around.
// Macros: GRID, BLOCK and BLOCKS.

uniform sampler2D scores;

vec4 pass(ivec2 p) {
  ivec2 middle = ivec2(GRID / 2, p.y / BLOCKS * GRID + GRID / 2);
  ivec2 first = middle + p % BLOCKS * BLOCK - BLOCKS * BLOCK / 2;
  ivec2 at = first;
  vec3 best = vec3(-1e30);
  for (int y = 0; y < BLOCK; ++y) {
    for (int x = 0; x < BLOCK; ++x) {
      vec3 here = texelFetch(scores, first + ivec2(x, y), 0).xyz;
      if (here.x > best.x) {
        best = here;
        at = first + ivec2(x, y);
      }
    }
  }
  vec2 before = vec2(texelFetch(scores, at - ivec2(1, 0), 0).x, texelFetch(scores, at - ivec2(0, 1), 0).x);
  vec2 after = vec2(texelFetch(scores, at + ivec2(1, 0), 0).x, texelFetch(scores, at + ivec2(0, 1), 0).x);
  bool isPeak = all(lessThanEqual(max(before, after), vec2(best.x)));
  vec2 vertex = 0.5 * (after - before) / max(2.0 * best.x - before - after, 1e-6);
  return isPeak ? vec4(vec2(at - middle) + vertex, best.yz) : vec4(0, 0, 0, -1);
}
