// Finds a limb's centre between pixels. Ranks fall slowly along a limb and steeply across it, so the best pixel of a
// slanted one may lie some way from its middle.
// Macros: SOFTWARE and EACH_SAMPLE.

#include "common/inputs.glsl"
#include "rank_words.glsl"
#include "shapes.glsl"

UINT_LAYERS(rg32ui) ranks;

uint markedRankAt(ivec2 p, int shape) { return markedRankIn(texelOf(ranks, ivec3(p, shape >> 2)), shape); }
float rankAt(ivec2 p, int shape) { return float(markedRankAt(p, shape) % kDark); }

float rankBetween(vec2 p, int shape) {
  ivec2 corner = ivec2(floor(p));
  vec2 part = p - corner;
  float top = mix(rankAt(corner, shape), rankAt(corner + ivec2(1, 0), shape), part.x);
  float bottom = mix(rankAt(corner + ivec2(0, 1), shape), rankAt(corner + 1, shape), part.x);
  return mix(top, bottom, part.y);
}

// The sum of the ranks across the limb, which does not depend on how the pixels fall; and their moment about p.
vec2 crossSection(vec2 p, int shape) {
  vec2 sums = vec2(0);
  EACH_SAMPLE(i,
    float across = (i - 2) * widthOf(shape) / 6;
    sums += rankBetween(p + across * acrossOf(shape), shape) * vec2(1, across))
  return sums;
}

// Along a bar of the mask's length L the sums are a tent, h (1 - |u| / L), so two of them give its top.
vec2 centreNear(ivec2 p, int shape) {
  float quarter = lengthOf(shape) / 4;
  vec2 ahead = crossSection(p + quarter * alongOf(shape), shape);
  vec2 behind = crossSection(p - quarter * alongOf(shape), shape);
  float total = max(ahead.x + behind.x, 1);
  float along = clamp(3 * (ahead.x - behind.x) / total, -1, 1) * quarter;
  float across = clamp((ahead.y + behind.y) / total, -0.5, 0.5);
  return p + along * alongOf(shape) + across * acrossOf(shape);
}
