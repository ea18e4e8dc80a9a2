// What lies beyond an image where no border rule is given: the median of nine pixels along its edge. A horizon or a
// gradient goes on outwards, while a bar that touches the edge does not.
// Macros: SURROUND_SPACING and EACH_THIRD; and those of squares.glsl.

#include "squares.glsl"

// The levels of the pixel so many steps clockwise from the reduced image's first.
vec4 rimPixel(int steps, Placement image) {
  ivec2 last = reducedSize(image) - 1;
  ivec2 outwards = ivec2(steps, steps - last.x);
  ivec2 p = clamp(outwards, ivec2(0), last) - clamp(outwards - last.x - last.y, ivec2(0), last);
  return middleOfSquare(p, image);
}

vec4 median(vec4 a, vec4 b, vec4 c) { return max(min(a, b), min(max(a, b), c)); }

// `edge` is the reduced image's nearest pixel.
vec4 surround(ivec2 edge, Placement image) {
  ivec2 last = reducedSize(image) - 1;
  int rim = max(2 * (last.x + last.y), 1);
  int centre = edge.y == 0 || edge.x == last.x ? edge.x + edge.y : rim - edge.x - edge.y;
  int first = centre + rim - 4 * SURROUND_SPACING % rim;
  vec4 lows = vec4(-1e30), highs = vec4(1e30), middles[3];
  EACH_THIRD(third,
    vec4 a = rimPixel((first + 3 * third * SURROUND_SPACING) % rim, image);
    vec4 b = rimPixel((first + (3 * third + 1) * SURROUND_SPACING) % rim, image);
    vec4 c = rimPixel((first + (3 * third + 2) * SURROUND_SPACING) % rim, image);
    lows = max(lows, min(a, min(b, c)));
    highs = min(highs, max(a, max(b, c)));
    middles[third] = median(a, b, c))
  return median(lows, median(middles[0], middles[1], middles[2]), highs) / 255;
}
