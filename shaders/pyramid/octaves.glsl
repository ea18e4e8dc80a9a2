// The frame and its box-filtered halvings, coarsest first, with a layer for each channel.
// A texel holds its pixel and the three to its right and below, so that a bilinear sample is a single fetch.
// Macros: those of frame_pixels.glsl.

#include "frame_pixels.glsl"

uniform int rowBits;      // A texel's index is its y << rowBits | its x.
uniform ivec4 starts;     // The index of each octave's first pixel.
uniform ivec4 pitches;    // From an index to that of the pixel below.

void pass(ivec2 p, out uvec4 value[LAYERS]) {
  int index = (p.y << rowBits) | p.x;
  int octave = 0, start = starts.x, pitch = pitches.x;
  if (index < starts.x) octave = 1, start = starts.y, pitch = pitches.y;
  if (index < starts.y) octave = 2, start = starts.z, pitch = pitches.z;
  if (index < starts.z) octave = 3, start = starts.w, pitch = pitches.w;
  ivec2 corner = ivec2((index - start) % pitch, (index - start) / pitch) << octave;
  int side = 1 << octave;
  int pixels = all(lessThan(corner, frameSize)) ? side * side : 0;

  uvec3 topLeft = uvec3(pixels / 2), topRight = topLeft, bottomLeft = topLeft, bottomRight = topLeft;
  // With the test at its top, a loop runs once more in software.
  int i = 0;
  do {
    ivec2 q = corner + ivec2(i & (side - 1), i >> octave);
    topLeft += framePixel(q);
    topRight += framePixel(q + ivec2(side, 0));
    bottomLeft += framePixel(q + ivec2(0, side));
    bottomRight += framePixel(q + side);
  } while (++i < pixels);
  int shift = 2 * octave;
  uvec3 quads = (topLeft >> shift) | ((topRight >> shift) << 8) |
                ((bottomLeft >> shift) << 16) | ((bottomRight >> shift) << 24);
  EACH_LAYER(channel, value[channel] = uvec4(pixels > 0 ? quads[channel] : 0u))
}
