// One stage of the FFT along one axis of every plane. A texel works out a whole butterfly, of radix LAYERS, so that
// each point is fetched once.
// Macros: FIRST, MULTIPLY, TURNS and EACH_1 to EACH_5; and those of steps.glsl.

#include "butterflies.glsl"
#include "steps.glsl"

#if MULTIPLY
#include "product.glsl"
#elif FIRST
FLOAT_TEXELS(rgba32f) source;
#else
FLOAT_LAYERS(rgba32f) source;
#endif

vec4 readPoint(ivec3 first, int i) {
  ivec2 offset = i * gap * axis;
#if MULTIPLY
  ivec2 p = origin + first.xy, plane = ivec2(quotientOf(p.x, planeSize.x), quotientOf(p.y, planeSize.y));
  return conjugate(product(plane, p - plane * planeSize + offset));
#elif FIRST
  return conjugateIfBackward(texelOf(source, origin + first.xy + offset));
#else
  return texelOf(source, first + ivec3(offset, 0));
#endif
}

#if TURNS
// The last stage along x leaves the parts of a row in its layers, in order.
ivec3 inRows(ivec2 p) {
  int part = quotientOf(p.x, rowButterflies), plane = part / source_LAYERS;
  return ivec3(p.x + (plane - part) * rowButterflies, p.y, part - plane * source_LAYERS);
}
#endif

#define TRANSFORM(A, B) BUTTERFLY(A, B) EACH_LAYER(k, value[k] = v[OUTPUT(k, A, B)])

void pass(ivec2 p, out vec4 value[LAYERS]) {
  Step own = stepAt(p);
#if TURNS
  own.first = inRows(own.first.xy);
#endif
  vec4 v[LAYERS];
  EACH_LAYER(i, v[i] = readPoint(own.first, i))
#if !FIRST && !TURNS
  vec2 w[LAYERS];
  w[1] = own.twiddle;
  EACH_LAYER(i, if (i > 1) w[i] = times(w[i / 2], w[i - i / 2]); if (i > 0) v[i] = times(v[i], w[i]))
#endif
#if LAYERS == 8
  TRANSFORM(4, 2)
#elif LAYERS == 6
  TRANSFORM(3, 2)
#elif LAYERS == 5
  TRANSFORM(5, 1)
#elif LAYERS == 4
  TRANSFORM(4, 1)
#elif LAYERS == 3
  TRANSFORM(3, 1)
#else
  TRANSFORM(2, 1)
#endif
}
