// One round of a reduction, which combines each square of BLOCK texels a side into one.
// Macros: BLOCK, and COMBINE(a, b).

uniform sampler2D values;
uniform ivec2 valuesSize;

vec4 pass(ivec2 p) {
  ivec2 first = BLOCK * p, count = min(valuesSize - first, BLOCK);
  vec4 result = texelFetch(values, first, 0);
  for (int i = 1; i < count.x * count.y; ++i) {
    result = COMBINE(result, texelFetch(values, first + ivec2(i % count.x, i / count.x), 0));
  }
  return result;
}
