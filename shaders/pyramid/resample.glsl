// Eight pixels of the atlas, each a bilinear sample of an octave with weights in 256ths.
// The taps come from tables, a row for each tile, which also carry the border rule.
// Macros: ALIGNMENT_X, ALIGNMENT_Y, COPIES, SOFTWARE and WEIGHT_BITS.

#include "common/inputs.glsl"
#include "tiles.glsl"

UINT_LAYERS(r32ui) octaves;
uniform int rowBits;
uniform usampler2D indexMap;
uniform usampler2DArray taps;
#if COPIES
layout(std430) restrict writeonly buffer Copy { uvec2 copied[]; };  // The first layer, row after row.
#endif

uint weightOf(uint tap) { return tap & ((1u << WEIGHT_BITS) - 1u); }

// `row` is the index at which the source's row starts, and the weight.
uint sampleOctave(int channel, uint column, uvec2 row) {
  uint index = row.x + (column >> WEIGHT_BITS);
  uint quad = texelOf(octaves, ivec3(index & ((1u << rowBits) - 1u), index >> rowBits, channel)).r;
  uint right = weightOf(column);
  // The top and bottom rows are blended at once, in the two halves of a word.
  uint rows = (quad & 0x00FF00FFu) * (256u - right) + ((quad >> 8) & 0x00FF00FFu) * right;
  return ((rows & 0xFFFFu) * (256u - row.y) + (rows >> 16) * row.y + 32768u) >> 16;
}

uint fourPixels(int channel, uvec4 columns, uvec2 row) {
  return sampleOctave(channel, columns.x, row) | (sampleOctave(channel, columns.y, row) << 8) |
         (sampleOctave(channel, columns.z, row) << 16) | (sampleOctave(channel, columns.w, row) << 24);
}

void pass(ivec2 p, out uvec4 value[LAYERS]) {
  int tileIndex = int(texelFetch(indexMap, ivec2(uvec2(p) / uvec2(ALIGNMENT_X, ALIGNMENT_Y)), 0).r) - 1;
  EACH_LAYER(channel, value[channel] = uvec4(0))
  if (tileIndex < 0) return;

  ivec2 inTile = p - (tileOrigin(tileIndex) >> ivec2(3, 0));
  uvec4 rows = texelFetch(taps, ivec3(inTile.y >> 2, tileIndex, 1), 0);
  uvec2 pair = (inTile.y & 2) == 0 ? rows.xy : rows.zw;
  uint down = (inTile.y & 1) == 0 ? pair.x : pair.y;
  uvec2 row = uvec2(octaveStart(tileIndex) + int(down >> WEIGHT_BITS) * octavePitch(tileIndex), weightOf(down));
  uvec4 left = texelFetch(taps, ivec3(2 * inTile.x, tileIndex, 0), 0);
  uvec4 right = texelFetch(taps, ivec3(2 * inTile.x + 1, tileIndex, 0), 0);
  EACH_LAYER(channel, value[channel].xy = uvec2(fourPixels(channel, left, row), fourPixels(channel, right, row)))
#if COPIES
  copied[p.y * targetSize.x + p.x] = value[0].xy;
#endif
}
