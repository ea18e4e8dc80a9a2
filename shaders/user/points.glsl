// Lists the texels whose red is above 0, in reading order. user/lists.glsl has the list's layout.
// Macros: ROUND, which is 0 to count each row's points, 1 to count those up to each row, and 2 to list them.

uniform sampler2D values;
uniform ivec2 valuesSize;
uniform isampler2D counts;

bool isPoint(int x, int y) { return texelFetch(values, ivec2(x, y), 0).r > 0.0; }
int countAt(int y) { return y < 0 ? 0 : texelFetch(counts, ivec2(y, 0), 0).r; }

#if ROUND == 0
ivec4 pass(ivec2 p) {
  int count = 0;
  for (int x = 0; x < valuesSize.x; ++x) count += int(isPoint(x, p.x));
  return ivec4(count);
}
#elif ROUND == 1
ivec4 pass(ivec2 p) {
  int count = 0;
  for (int y = 0; y <= p.x; ++y) count += countAt(y);
  return ivec4(count);
}
#else
vec4 pass(ivec2 p) {
  int total = countAt(valuesSize.y - 1), item = p.y - 1;
  if (item < 0 || item >= total) return vec4(p == ivec2(0) ? total : 0, 0, 0, 0);
  int y = 0;
  for (int last = valuesSize.y - 1; y < last;) {
    int middle = (y + last) / 2;
    if (countAt(middle) > item) last = middle; else y = middle + 1;
  }
  int x = 0;
  for (int ahead = item - countAt(y - 1); x < valuesSize.x - 1; ++x) {
    if (isPoint(x, y) && ahead-- == 0) break;
  }
  return p.x == 0 ? vec4(x + 0.5, y + 0.5, 0, 0) : vec4(texelFetch(values, ivec2(x, y), 0).r, 0, 0, 0);
}
#endif
