// Ranks are whole steps of 1 / RANK_STEPS, four to a texel of two words. Whole numbers make a plateau exactly level,
// whatever the transform's rounding. A rank's top bit marks a dark limb.

const uint kDark = 0x8000u;

uvec4 packRanks(uvec4 ranks) { return uvec4(ranks.xz | (ranks.yw << 16), 0, 0); }
uvec4 unpackRanks(uvec4 texel) { return uvec4(texel.x & 0xFFFFu, texel.x >> 16, texel.y & 0xFFFFu, texel.y >> 16); }

uvec4 ranksIn(uvec4 texel) { return unpackRanks(texel) & (kDark - 1u); }

// Of one shape. Indexing a vector by a variable would be slow.
uint markedRankIn(uvec4 texel, int shape) {
  return (((shape & 2) == 0 ? texel.x : texel.y) >> (16 * (shape & 1))) & 0xFFFFu;
}
