// A layer's input. A texel is a group of eight maps in 16 bits, and the groups lie one below the other.
// In a layered texture the four layers are the corners of each 2x2 values, in reading order.

#if PIXELS || defined(maps_LAYERS)
uniform usampler2DArray maps;
#else
uniform usampler2D maps;
#endif
uniform ivec2 mapSize;

struct Group {
  vec4 low, high;
};

Group unpackGroup(uvec4 words) {
  return Group(vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y)), vec4(unpackHalf2x16(words.z), unpackHalf2x16(words.w)));
}

// Rounded to the nearest first, since packHalf2x16 need not: AMD's truncates, which adds up from layer to layer.
uvec2 packHalves(vec4 values) {
  vec4 leadingBit = uintBitsToFloat(floatBitsToUint(values) & 0xFF800000u);
  vec4 rounded = uintBitsToFloat(floatBitsToUint(values + leadingBit * (1.0 / 2048)) & 0xFFFFE000u);
  return uvec2(packHalf2x16(rounded.xy), packHalf2x16(rounded.zw));
}

uvec4 packGroup(Group group) { return uvec4(packHalves(group.low), packHalves(group.high)); }

#if PIXELS
vec4 fourPixels(uint word) { return vec4(uvec4(word) >> uvec4(0, 8, 16, 24) & 255u) / 64 - 2; }

// The eight pixels from p rightwards.
Group fetchGroup(ivec2 p, int group) {
  uvec4 words = uvec4(texelFetch(maps, ivec3(min(p, mapSize - 1) >> ivec2(3, 0), 0), 0).xy,
                      texelFetch(maps, ivec3(min(p + ivec2(8, 0), mapSize - 1) >> ivec2(3, 0), 0), 0).xy);
  uvec3 three = (p.x & 4) == 0 ? words.xyz : words.yzw;
  int shift = 8 * (p.x & 3);
  uvec2 two = three.xy >> shift | three.yz << 1 << 31 - shift;  // In two steps, since a shift by 32 is undefined.
  return Group(fourPixels(two.x), fourPixels(two.y));
}
#else
uvec4 fetchWords(ivec2 p, int group) {
  p = min(p, mapSize - 1) + ivec2(0, group * mapSize.y);
#ifdef maps_LAYERS
  return texelFetch(maps, ivec3(p >> 1, (p.y & 1) * 2 + (p.x & 1)), 0);
#else
  return texelFetch(maps, p, 0);
#endif
}

Group fetchGroup(ivec2 p, int group) { return unpackGroup(fetchWords(p, group)); }
#endif
