// The sum of each run of RADIX terms.
// Macros: RADIX and EACH_TERM; and those of terms.glsl.

#include "terms.glsl"

uvec4 pass(ivec2 p) {
  ivec2 first = p + p * axis * (RADIX - 1);
  uint sum = 0u;
  EACH_TERM(i, sum += term(first + i * axis))
  return uvec4(sum);
}
