// For each patch of this thumbnail, a square with how much it differs from the last one at each shift. That is the
// variance of the pixels' differences, which a change of brightness leaves alone.
// Macros: PATCH, the side of a patch; and REACH, the largest shift.

uniform sampler2D current;
uniform sampler2D last;
uniform ivec2 spacing;

vec4 pass(ivec2 p) {
  const int kShifts = 2 * REACH + 1;
  ivec2 corner = p / kShifts * spacing;
  vec2 sums = vec2(0);
  for (int y = 0; y < PATCH; ++y) {
    for (int x = 0; x < PATCH; ++x) {
      ivec2 q = corner + ivec2(x, y);
      float difference = texelFetch(current, q + REACH, 0).r - texelFetch(last, q + p % kShifts, 0).r;
      sums += vec2(difference, difference * difference);
    }
  }
  sums /= float(PATCH * PATCH);
  return vec4(sums.y - sums.x * sums.x);
}
