// The edge masks: rectangles of the limb's size, +1 on one side of their long axis and -1 on the other.

#include "fft/wrapped.glsl"
#include "shapes.glsl"

float mask(int shape, vec2 offset) {
  float along = dot(offset, alongOf(shape)), across = dot(offset, acrossOf(shape));
  float halfWidth = widthOf(shape) / 2;
  // Each factor ramps over one pixel, which anti-aliases that edge.
  float value = clamp(lengthOf(shape) / 2 - abs(along) + 0.5, 0, 1) * clamp(halfWidth - abs(across) + 0.5, 0, 1) *
                clamp(2 * across, -1, 1);
  // A step then answers with its height, whatever the size. The ramp in the middle costs each side half a pixel.
  return lengthOf(shape) > 0 ? value / (lengthOf(shape) * (halfWidth - 0.5)) : 0;
}

vec4 pass(ivec2 p) {
  int first = 4 * kernelPlane(p);
  vec2 offset = offsetFromCentre(p);
  return vec4(mask(first, offset), mask(first + 1, offset), mask(first + 2, offset), mask(first + 3, offset));
}
