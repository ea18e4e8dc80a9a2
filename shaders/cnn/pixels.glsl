// An atlas page as the network's source. A group is the eight pixels from a place rightwards, so the first layer takes
// a whole row of its kernel at once. It expects no macros.

uniform usampler2DArray page;
uniform ivec2 pageSize;

vec4 fourPixels(uint word) { return vec4((uvec4(word) >> uvec4(0, 8, 16, 24)) & 255u) / 64 - 2; }

Group source(int image, ivec2 p) {
  uvec4 words = uvec4(texelFetch(page, ivec3(p.x >> 3, p.y, 0), 0).xy,
                      texelFetch(page, ivec3(min(p.x + 8, pageSize.x - 1) >> 3, p.y, 0), 0).xy);
  uvec3 three = (p.x & 4) == 0 ? words.xyz : words.yzw;
  int shift = 8 * (p.x & 3);
  // In two steps, since a shift by 32 is undefined.
  uvec2 two = (three.xy >> shift) | ((three.yz << 1) << (31 - shift));
  return Group(fourPixels(two.x), fourPixels(two.y));
}
