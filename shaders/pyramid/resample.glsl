// Eight pixels of the atlas, each a bilinear sample of an octave with weights in 256ths.
// The taps come from tables, a row for each patch, which also carry the border rule.

uniform usampler2DArray octaves;
uniform int rowBits;
uniform usampler2D owners;
uniform usampler2D origins;
uniform usampler2D columnTaps;  // The source's column << WEIGHT_BITS | the weight; four to a texel.
uniform usampler2D rowTaps;     // The index at which the source's row starts, and the weight.
#if COPIES
layout(std430) restrict writeonly buffer Copy { uvec2 copied[]; };  // The first layer, row after row.
#endif

uint sampleOctave(int channel, uint column, uvec2 row) {
  uint index = row.x + (column >> WEIGHT_BITS);
  uint quad = texelFetch(octaves, ivec3(index & ((1u << rowBits) - 1u), index >> rowBits, channel), 0).r;
  uint right = column & ((1u << WEIGHT_BITS) - 1u);
  // The top and bottom rows are blended at once, in the two halves of a word.
  uint rows = (quad & 0x00FF00FFu) * (256u - right) + (quad >> 8 & 0x00FF00FFu) * right;
  return ((rows & 0xFFFFu) * (256u - row.y) + (rows >> 16) * row.y + 32768u) >> 16;
}

uint fourPixels(int channel, uvec4 columns, uvec2 row) {
  return sampleOctave(channel, columns.x, row) | sampleOctave(channel, columns.y, row) << 8 |
         sampleOctave(channel, columns.z, row) << 16 | sampleOctave(channel, columns.w, row) << 24;
}

void pass(ivec2 p, out uvec4 value[LAYERS]) {
  int owner = int(texelFetch(owners, ivec2(uvec2(p) / uvec2(GRAIN_X, GRAIN_Y)), 0).r) - 1;
  EACH_LAYER(channel, value[channel] = uvec4(0))
  if (owner < 0) return;

  ivec2 inPatch = p - ivec2(texelFetch(origins, ivec2(owner, 0), 0).xy);
  uvec2 row = texelFetch(rowTaps, ivec2(inPatch.y, owner), 0).xy;
  uvec4 left = texelFetch(columnTaps, ivec2(2 * inPatch.x, owner), 0);
  uvec4 right = texelFetch(columnTaps, ivec2(2 * inPatch.x + 1, owner), 0);
  EACH_LAYER(channel, value[channel].xy = uvec2(fourPixels(channel, left, row), fourPixels(channel, right, row)))
#if COPIES
  copied[p.y * targetSize.x + p.x] = value[0].xy;
#endif
}
