// Equation 5 along x.
// Macros: RADIUS and SOFTWARE.

#include "common/inputs.glsl"
#include "rank_words.glsl"

UINT_LAYERS(rg32ui) ranks;

uvec4 rowMaxima(ivec2 p, int layer) {
  uvec4 best = uvec4(0);
  for (int x = -RADIUS; x <= RADIUS; ++x) {
    best = max(best, ranksIn(texelOf(ranks, ivec3(clamp(p.x + x, 0, targetSize.x - 1), p.y, layer))));
  }
  return packRanks(best);
}

void pass(ivec2 p, out uvec4 value[LAYERS]) { EACH_LAYER(layer, value[layer] = rowMaxima(p, layer)) }
