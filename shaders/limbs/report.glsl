// Lists a peak, with its centre refined.
// Macros: those of centring.glsl.

#include "centring.glsl"
#include "engine/append.glsl"
#include "fft/tiles.glsl"

uniform int minRank;
uniform int firstShape;  // The number of this round's first shape in the whole search.

// The key is twice the index of the centre's pixel, plus 1 if the limb is dark.
// The payload is rank and shape, 12 bits each, and sixteenths of a pixel.
void report(ivec2 p, int tileIndex, int shape) {
  uint marked = markedRankAt(p, shape);
  Placement image = placementOf(tileIndex);
  ivec2 size = reducedSize(image);
  ivec2 sixteenths = clamp(ivec2(round(16 * (centreNear(p, shape) - image.origin))), ivec2(0), 16 * (size - 1));
  ivec2 pixel = sixteenths >> 4, part = sixteenths & 15;
  append((uint(image.firstPixel + pixel.y * size.x + pixel.x) << 1) | (marked / kDark),
         ((marked % kDark) << 20) | uint(((firstShape + shape) << 8) | (part.y << 4) | part.x));
}
