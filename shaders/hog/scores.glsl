// A window's score so far: row r of the weights met its features r grid positions below the window's corner.
// Macros: FIRST_CHUNK and EACH_ROW.

uniform sampler2DArray rowSums;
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
  EACH_ROW(row, score += texelFetch(rowSums, ivec3(p.x, p.y + firstRow + row, row / 4), 0)[row % 4])
  return vec4(score);
}
