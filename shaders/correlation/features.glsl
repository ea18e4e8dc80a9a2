// 16 features for each cell, in four planes side by side: 12 directions, normalised by the energy around the cell;
// and then its amount of texture, its brightness, and two opponent colours.
// Macros: TILE_CELLS, and ROW_CELLS, the width of a plane.

uniform sampler2DArray cells;

vec4 pass(ivec2 p) {
  const float kNoise = 4.0;  // In grey levels. Weaker gradients are not made strong.
  int plane = p.x / ROW_CELLS;
  ivec2 cell = ivec2(p.x - plane * ROW_CELLS, p.y);
  ivec2 corner = cell / TILE_CELLS * TILE_CELLS;
  float energy = 0.0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      ivec2 q = clamp(cell + ivec2(x, y), corner, corner + TILE_CELLS - 1);
      energy += float((2 - abs(x)) * (2 - abs(y))) / 16.0 * texelFetch(cells, ivec3(q, 4), 0).x;
    }
  }
  float gain = inversesqrt(energy + kNoise * kNoise);
  vec4 own = texelFetch(cells, ivec3(cell, plane), 0);
  float sum = own.r + own.g + own.b;
  // The constant keeps the noise of dark cells from becoming colour.
  vec2 opponents = vec2(3.0 * (own.r - own.g), own.r + own.g - 2.0 * own.b) / (sum + 0.25);
  vec4 colour = vec4(0.2 * gain * texelFetch(cells, ivec3(cell, 4), 0).y, sum / 3.0 - 0.5, opponents);
  return plane == 3 ? colour : gain * own;
}
