// 1 where a window is worth reporting, and then it is listed too. Grid positions that straddle tiles are no windows.
// Macros: LOCAL_MAXIMA and POSITIONS_PER_INDEX.

#include "common/corners.glsl"
#include "engine/append.glsl"

uniform sampler2D scores;
uniform usampler2D indexMap;
// A row for each tile: the grid positions to report; those that have scores; and that of the level's first window,
// that window's number, and the level's windows in a row.
uniform isampler2D tiles;
uniform float threshold;

bool beatsNeighbours(ivec2 p, float score, ivec4 scored) {
  bool best = true;
  for (int i = 0; i < 9; ++i) {
    ivec2 q = p + ivec2(i % 3 - 1, i / 3 - 1);
    if (!inside(q, scored)) continue;
    float other = texelFetch(scores, q, 0).r;
    best = best && (i < 4 ? score > other : score >= other);  // The earlier of two equals wins.
  }
  return best;
}

vec4 pass(ivec2 p) {
  float score = texelFetch(scores, p, 0).r;
  if (score < threshold) return vec4(0);
  int tileIndex = int(texelFetch(indexMap, ivec2(p.x / POSITIONS_PER_INDEX, p.y), 0).r) - 1;
  if (tileIndex < 0 || !inside(p, texelFetch(tiles, ivec2(0, tileIndex), 0))) return vec4(0);
#if LOCAL_MAXIMA
  if (!beatsNeighbours(p, score, texelFetch(tiles, ivec2(1, tileIndex), 0))) return vec4(0);
#endif
  ivec4 level = texelFetch(tiles, ivec2(2, tileIndex), 0);
  ivec2 window = p - level.xy;
  append(uint(level.z + window.y * level.w + window.x), floatBitsToUint(score));
  return vec4(1);
}
