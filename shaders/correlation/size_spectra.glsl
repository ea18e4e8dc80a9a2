// The DFT of every feature along its row of size samples. The target has the layout of the features, with frequencies
// in the place of the samples. Both the samples' edges and the ends of the row are tapered.
// Macros: SIZES, SIZE_CELLS and EACH_SIZE.

#include "fft/complex.glsl"

uniform sampler2D features;

vec4 pass(ivec2 p) {
  const float kPi = 3.14159265;
  int frequency = p.x / SIZE_CELLS % SIZES;
  ivec2 first = ivec2(p.x - frequency * SIZE_CELLS, p.y);
  float angle = -2.0 * kPi * float(frequency) / float(SIZES);
  vec2 twiddle = vec2(cos(angle), sin(angle));
  vec4 sum = vec4(0), total = vec4(0);
  EACH_SIZE(fromEnd,
    const int size = SIZES - 1 - fromEnd;
    const float taper = 0.5 - 0.5 * cos(2.0 * kPi * float(size) / float(SIZES));
    vec4 feature = taper * texelFetch(features, first + ivec2(size * SIZE_CELLS, 0), 0);
    sum = times(sum, twiddle) + feature;
    total += feature)
  // A feature's mean is taken out. Tapered, it would match best with no change, whatever the object's size.
  sum -= total * (frequency == 0 ? 1.0 : -0.5 * float(frequency == 1 || frequency == SIZES - 1));
  vec2 edges = sin(kPi * (vec2(p % SIZE_CELLS) + 0.5) / float(SIZE_CELLS));
  return sqrt(edges.x * edges.y) * sum;
}
