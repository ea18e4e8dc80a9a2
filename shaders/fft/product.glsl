// The spectrum of one of the image's channels times those of four kernels.
// Plane (c, q) of the product is channel c with the kernels of plane q.
// Macros: SOFTWARE.

#include "common/inputs.glsl"
#include "complex.glsl"

FLOAT_TEXELS(rgba32f) image;
FLOAT_TEXELS(rgba32f) kernels;
uniform ivec2 planeSize;

vec4 product(ivec2 plane, ivec2 frequency) {
  // Two real channels were transformed as one complex one: they are its spectrum's even and odd parts.
  vec4 here = texelOf(image, frequency);
  vec4 opposite = texelOf(image, mix(planeSize - frequency, frequency, equal(frequency, ivec2(0))));
  vec2 a = plane.x < 2 ? here.xy : here.zw;
  vec2 b = plane.x < 2 ? opposite.xy : opposite.zw;
  vec2 channel = 0.5 * ((plane.x & 1) == 0 ? vec2(a.x + b.x, a.y - b.y) : vec2(a.y + b.y, b.x - a.x));
  // The kernels stay packed, so their responses come back as real and imaginary parts.
  return times(texelOf(kernels, frequency + ivec2(0, plane.y * planeSize.y)), channel);
}
