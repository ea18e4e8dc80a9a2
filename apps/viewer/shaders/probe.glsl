// The bits of the values at one place. Whole numbers stay whole, since a float would round the large ones.
//
// Macros, beside those of values.glsl:
//   WHOLE  Whether the values are integers.

#include "values.glsl"

uniform ivec2 place;

uvec4 pass(ivec2 p) {
  int i = plane + p.x;
#if WHOLE
  return uvec4(fetch(place, i / CHANNELS)[i % CHANNELS]);
#else
  return uvec4(floatBitsToUint(valueAt(place, i)));
#endif
}
