// Equation 5 along y, and the report: 1 where a pixel is the best of its neighbourhood for some shape, and then it is
// listed too. Of equal pixels the first in reading order wins.
// Macros: EACH_NEIGHBOUR; and those of report.glsl.

#include "report.glsl"

UINT_LAYERS(rg32ui) rowMaxima;

uvec4 ranksAt(ivec2 p, int layer) { return ranksIn(texelOf(ranks, ivec3(p, layer))); }
uvec4 rowMaximaAt(ivec2 p, int layer) { return ranksIn(texelOf(rowMaxima, ivec3(p, layer))); }

// What each of four ranks must reach to be a peak.
uvec4 toBeat(ivec2 p, int layer) {
  uvec4 earlier = uvec4(0), later = uvec4(0);
  EACH_NEIGHBOUR(nearer,
    const int i = nearer + 1;
    earlier = max(earlier, max(rowMaximaAt(p - ivec2(0, i), layer), ranksAt(p - ivec2(i, 0), layer)));
    later = max(later, rowMaximaAt(p + ivec2(0, i), layer)))
  return max(earlier + 1u, later);
}

vec4 pass(ivec2 p) {
  uint peaks = 0u;  // A bit for each shape.
  int tileIndex = tileAt(p);
  if (tileIndex >= 0 && inside(p, reportedCorners(tileIndex))) {
    // With the test at its top, a loop runs once more in software.
    int layer = 0;
    do {
      uvec4 own = ranksAt(p, layer);
      uvec4 bar = max(rowMaximaAt(p, layer), uint(minRank));
      if (any(greaterThanEqual(own, bar))) {
        uvec4 wins = uvec4(greaterThanEqual(own, max(bar, toBeat(p, layer))));
        peaks |= (wins.x | (wins.y << 1) | (wins.z << 2) | (wins.w << 3)) << (4 * layer);
      }
    } while (++layer < ranks_LAYERS);
  }
  for (uint left = peaks; left != 0u; left &= left - 1u) report(p, tileIndex, findLSB(left));
  return vec4(peaks != 0u);
}
