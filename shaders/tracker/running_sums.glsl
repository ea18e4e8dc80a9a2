// The sum of all terms before this one: of the whole runs, and then of this run's own.
// Macros: HAS_RUNS, RADIX and EACH_TERM; and those of terms.glsl.

#include "terms.glsl"

#if HAS_RUNS
uniform usampler2D runSums;
#endif

uvec4 pass(ivec2 p) {
  int along = p.x * axis.x + p.y * axis.y, own = along % RADIX;
  uint sum = 0u;
#if HAS_RUNS
  sum = texelFetch(runSums, p + (along / RADIX - along) * axis, 0).r;
#endif
  EACH_TERM(i, if (i > 0 && i <= own) sum += term(p - i * axis))
  return uvec4(sum);
}
