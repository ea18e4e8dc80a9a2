// The FFT's last stage. Each texel works out only its own output of a butterfly, which puts the points back in order.
// Macros: RADIX and EACH_INPUT; and those of steps.glsl.

#include "steps.glsl"

FLOAT_LAYERS(rgba32f) source;

vec4 butterflyOutput(ivec2 p) {
  Step own = stepAt(p - origin);
  vec4 sum = vec4(0);
  EACH_INPUT(i, sum = times(sum, own.twiddle) + texelOf(source, own.first + ivec3((RADIX - 1 - i) * gap * axis, 0)))
  return scale * conjugateIfBackward(sum);
}

#if LAYERED
void pass(ivec2 p, out vec4 value[LAYERS]) {
  vec4 parts = butterflyOutput(p);
  EACH_LAYER(part, value[part] = vec4(parts[part]))
}
#else
vec4 pass(ivec2 p) { return butterflyOutput(p); }
#endif
