// What the passes of a Stockham FFT share. A stage leaves a butterfly's outputs in the layers of one texel, so its
// planes are shorter along the axis by its radix.
// Macros: SOFTWARE.

#include "common/inputs.glsl"
#include "common/quotient.glsl"
#include "complex.glsl"

// A row for each stage. For each texel: its twiddle factor, and its first input's place and layer.
FLOAT_TEXELS(rgba32f) steps;
uniform int stage;
uniform ivec2 axis;
uniform int targetLength;  // Of a plane along the axis.
uniform int sourceLength;
uniform int gap;  // The distance between a butterfly's inputs.
uniform ivec2 origin;  // Of the planes that are being transformed, among all.
uniform int rowButterflies;  // Those of the last stage along x.
uniform bool backward;
uniform float scale;

struct Step {
  vec2 twiddle;
  ivec3 first;
};

Step stepAt(ivec2 p) {
  int along = p.x * axis.x + p.y * axis.y;
  int plane = quotientOf(along, targetLength);
  vec4 entry = texelOf(steps, ivec2(along - plane * targetLength, stage));
  return Step(entry.xy, ivec3(p + axis * (plane * sourceLength + int(entry.z) - along), entry.w));
}

// The inverse is the conjugate of the forward transform of the conjugate.
vec4 conjugateIfBackward(vec4 point) { return backward ? conjugate(point) : point; }
