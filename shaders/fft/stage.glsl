// One stage of a Stockham FFT along one axis of every plane. Each texel works out its own output of a butterfly.

#include "complex.glsl"

uniform sampler2D source;
uniform sampler2D steps;  // A row for each stage. For each output: its twiddle factor, and the place of its first input.
uniform int stage;
uniform int radix;
uniform int stride;  // The distance between a butterfly's inputs.
uniform int period;  // The plane's length along the axis.
uniform ivec2 axis;
uniform bool backward;

vec4 butterflyOutput(ivec2 p) {
  // A division of integers is done a lane at a time in software.
  int along = p.x * axis.x + p.y * axis.y;
  int place = along - period * int((float(along) + 0.5) / float(period));
  vec3 entry = texelFetch(steps, ivec2(place, stage), 0).xyz;
  vec2 twiddle = vec2(entry.x, backward ? -entry.y : entry.y);
  ivec2 first = p + axis * (int(entry.z) - place);
  ivec2 gap = axis * stride;
  vec4 sum = vec4(0);
  int i = radix;
  // With the test at its top, a loop runs once more in software.
  do {
    sum = times(sum, twiddle) + texelFetch(source, first + --i * gap, 0);
  } while (i > 0);
  return backward ? sum / radix : sum;
}

#if LAYERED
void pass(ivec2 p, out vec4 value[LAYERS]) {
  vec4 parts = butterflyOutput(p);
  EACH_LAYER(part, value[part] = vec4(parts[part]))
}
#else
vec4 pass(ivec2 p) { return butterflyOutput(p); }
#endif
