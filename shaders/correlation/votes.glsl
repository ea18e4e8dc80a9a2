// For each 2x2 pixels: in three layers, their gradients' votes for 12 directions; in the fourth, their mean.
// Macros: TILE_CELLS, the side of a window or a size sample, which no gradient crosses; and CELL.

uniform sampler2D pixels;

// The steepest of the three channels votes for the two nearest directions.
void vote(vec3 dx, vec3 dy, inout vec4 value[LAYERS]) {
  vec3 squares = dx * dx + dy * dy;
  vec3 steepest = vec3(dx.r, dy.r, squares.r);
  // With this margin a tie goes to the first channel on every device.
  const float kTie = 0.5 / (255.0 * 255.0);
  if (squares.g > steepest.z + kTie) steepest = vec3(dx.g, dy.g, squares.g);
  if (squares.b > steepest.z + kTie) steepest = vec3(dx.b, dy.b, squares.b);
  float direction = atan(steepest.y, steepest.x + 1e-9) * (6.0 / 3.14159265);
  float weight = 0.25 * 255.0 * sqrt(steepest.z);
  // Directions 6 to 11 are -6 to -1 here, and 6 lies at both ends.
  value[0] += weight * max(1.0 - abs(direction - vec4(0, 1, 2, 3)), 0.0);
  value[1] += weight * max(1.0 - abs(vec4(direction, direction, abs(direction), direction) - vec4(4, 5, 6, -5)), 0.0);
  value[2] += weight * max(1.0 - abs(direction + vec4(4, 3, 2, 1)), 0.0);
}

void pass(ivec2 p, out vec4 value[LAYERS]) {
  const int kSide = TILE_CELLS * CELL;
  ivec2 first = 2 * p;
  ivec2 corner = first / kSide * kSide;
  ivec2 before = max(first - 1, corner), after = min(first + 2, corner + kSide - 1);
#define AT(x, y) texelFetch(pixels, ivec2(x, y), 0)
  vec4 a = AT(first.x, first.y), b = AT(first.x + 1, first.y);
  vec4 c = AT(first.x, first.y + 1), d = AT(first.x + 1, first.y + 1);
  value[0] = value[1] = value[2] = vec4(0);
  value[3] = 0.25 * (a + b + c + d);
  vote((b - AT(before.x, first.y)).rgb, (c - AT(first.x, before.y)).rgb, value);
  vote((AT(after.x, first.y) - a).rgb, (d - AT(first.x + 1, before.y)).rgb, value);
  vote((d - AT(before.x, first.y + 1)).rgb, (AT(first.x, after.y) - a).rgb, value);
  vote((AT(after.x, first.y + 1) - c).rgb, (AT(first.x + 1, after.y) - b).rgb, value);
}
