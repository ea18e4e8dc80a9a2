// 1 where a window is worth reporting, and then it is listed too. Sites that straddle patches are no windows.

#include "common/corners.glsl"
#include "engine/append.glsl"

uniform sampler2D scores;
uniform usampler2D owners;
// A row for each patch: the sites to report; the sites that have scores; and the site of the level's first window,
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
  int owner = int(texelFetch(owners, ivec2(p.x / SITES_PER_GRAIN, p.y), 0).r) - 1;
  if (owner < 0 || !inside(p, texelFetch(tiles, ivec2(0, owner), 0))) return vec4(0);
#if LOCAL_MAXIMA
  if (!beatsNeighbours(p, score, texelFetch(tiles, ivec2(1, owner), 0))) return vec4(0);
#endif
  ivec4 level = texelFetch(tiles, ivec2(2, owner), 0);
  ivec2 window = p - level.xy;
  append(uint(level.z + window.y * level.w + window.x), floatBitsToUint(score));
  return vec4(1);
}
