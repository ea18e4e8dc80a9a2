// A window's score so far: row r of the weights met its features r grid positions below the window's corner.
// Macros: FIRST_CHUNK, SOFTWARE and EACH_ROW.

#include "common/inputs.glsl"

FLOAT_LAYERS(rgba32f) rowSums;
uniform int firstRow;
#if FIRST_CHUNK
uniform float bias;
#else
uniform sampler2D earlier;
#endif

vec4 pass(ivec2 p) {
#if FIRST_CHUNK
  float score = bias;
#else
  float score = texelFetch(earlier, p, 0).r;
#endif
  EACH_ROW(row, score += texelOf(rowSums, ivec3(p.x, p.y + firstRow + row, row / 4))[row % 4])
  return vec4(score);
}
