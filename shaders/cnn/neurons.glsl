// What follows a layer's sums. The numbers are those of Activation and Subsampling in passes/cnn/head.hpp.

#include "maps.glsl"

uniform sampler2D constants;  // Rows of bias, subsampling gain and subsampling bias; two texels to a group.

Group constantsOf(int group, int row) {
  return Group(texelFetch(constants, ivec2(2 * group, row), 0), texelFetch(constants, ivec2(2 * group + 1, row), 0));
}

vec4 activate(vec4 sums) {
#if ACTIVATION == 1
  return max(sums, 0);
#elif ACTIVATION == 2
  return tanh(clamp(sums, -10, 10));  // Some drivers' tanh overflows.
#else
  return sums;
#endif
}

vec4 pool(vec4 a, vec4 b, vec4 c, vec4 d) { return SUBSAMPLING == 1 ? (a + b + c + d) / 4 : max(max(a, b), max(c, d)); }

Group subsample(Group a, Group b, Group c, Group d, int group) {
  Group gain = constantsOf(group, 1), bias = constantsOf(group, 2);
  return Group(activate(pool(a.low, b.low, c.low, d.low) * gain.low + bias.low),
               activate(pool(a.high, b.high, c.high, d.high) * gain.high + bias.high));
}
