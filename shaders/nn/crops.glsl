// Areas of the frame at a network's size, one below the other, with `fill` outside the frame.
// Macros: MAX_CROPS, and MAX_TAPS along each side of a pixel; and those of common/frame.glsl.

#include "nn/bilinear.glsl"

uniform vec4 mappings[MAX_CROPS];  // The frame's pixels to one of the crop's, and where the crop's corner lies.
uniform int cropHeight;
uniform ivec2 frameSize;
uniform bool isColour;
uniform float fill;

vec4 pass(ivec2 p) {
  int crop = p.y / cropHeight;
  vec4 mapping = mappings[crop];
  vec2 corner = vec2(p.x, p.y - crop * cropHeight) * mapping.xy + mapping.zw;
  ivec3 picture = ivec3(frameSize, 0);
  // One bilinear sample is the mean of two pixels by two.
  ivec2 taps = clamp(ivec2(ceil(mapping.xy / 2.0 - 0.01)), 1, MAX_TAPS);
  vec3 colour = vec3(0);
  for (int y = 0; y < taps.y; ++y) {
    for (int x = 0; x < taps.x; ++x) colour += bilinear(corner + (vec2(x, y) + 0.5) / vec2(taps) * mapping.xy, picture);
  }
  colour /= float(taps.x * taps.y);
  if (!isColour) colour = colour.rrr;
  if (!liesIn(corner + 0.5 * mapping.xy, picture)) colour = vec3(fill);
  // Rounded here, since a framebuffer and an image may round differently.
  return vec4(floor(255.0 * colour + 0.501) / 255.0, 1);
}
