// Groups of eight values, and how they lie in texels. passes/nn/layout.hpp has the host's side.
// Macros: SOFTWARE.

#define Group mat2x4

Group splat(float value) { return Group(vec4(value), vec4(value)); }
Group groupMax(Group a, Group b) { return Group(max(a[0], b[0]), max(a[1], b[1])); }
Group groupMin(Group a, Group b) { return Group(min(a[0], b[0]), min(a[1], b[1])); }

// These choose, where a product with 0 would let an infinity through.
Group keptIf(bool kept, Group group) {
  return Group(mix(vec4(0), group[0], bvec4(kept)), mix(vec4(0), group[1], bvec4(kept)));
}
Group firstLanes(Group group, int count) {
  return Group(mix(vec4(0), group[0], lessThan(ivec4(0, 1, 2, 3), ivec4(count))),
               mix(vec4(0), group[1], lessThan(ivec4(4, 5, 6, 7), ivec4(count))));
}

uint wordOf(uvec4 texel, int i) {
  uvec2 pair = mix(texel.xy, texel.zw, bvec2((i & 2) != 0));
  return mix(pair.x, pair.y, (i & 1) != 0);
}

float laneOf(Group group, int lane) {
  return uintBitsToFloat(wordOf(floatBitsToUint(mix(group[0], group[1], bvec4(lane >= 4))), lane));
}

// Word i has lane i in its low half and lane i + 4 in its high one. Values saturate at the largest 16-bit float.
#if SOFTWARE
// llvmpipe's own conversions take longer than a convolution's sums. These flush what lies below 2^-14 to zero.
vec4 highHalves(uvec4 words) { return uintBitsToFloat(uvec4(ivec4(words) >> 3) & 0x8FFFE000u) * exp2(112.0); }
Group unpackGroup(uvec4 words) { return Group(highHalves(words << 16), highHalves(words)); }

uvec4 asHighHalves(vec4 values) {
  uvec4 bits = floatBitsToUint(clamp(values, -65504.0, 65504.0) * exp2(-112.0)) + 0x1000u;
  return (bits & 0x80000000u) | ((bits << 3) & 0x7FFF0000u);
}
uvec4 packGroup(Group group) { return asHighHalves(group[0]) >> 16 | asHighHalves(group[1]); }
#else
Group unpackGroup(uvec4 words) {
  return transpose(
      mat4x2(unpackHalf2x16(words.x), unpackHalf2x16(words.y), unpackHalf2x16(words.z), unpackHalf2x16(words.w)));
}

// packHalf2x16 need not round to the nearest: AMD's truncates, which adds up from layer to layer.
vec4 roundedToHalves(vec4 values) {
  return uintBitsToFloat((floatBitsToUint(clamp(values, -65504.0, 65504.0)) + 0x1000u) & 0xFFFFE000u);
}
uvec4 packGroup(Group group) {
  mat4x2 pairs = transpose(Group(roundedToHalves(group[0]), roundedToHalves(group[1])));
  return uvec4(packHalf2x16(pairs[0]), packHalf2x16(pairs[1]), packHalf2x16(pairs[2]), packHalf2x16(pairs[3]));
}
#endif

float halfLane(uvec4 words, int lane) {
  Group both = unpackGroup(uvec4(wordOf(words, lane)));
  return lane < 4 ? both[0].x : both[1].x;
}

Group wholeGroup(uvec4 low, uvec4 high) { return Group(uintBitsToFloat(low), uintBitsToFloat(high)); }

// These go between a texel's number and its place in a texture that is 2^shift high.
ivec2 placeOf(int texel, int shift) {
  return ivec2((texel >> 2 >> shift) << 2 | (texel & 3), (texel >> 2) & ((1 << shift) - 1));
}
int texelAt(ivec2 p, int shift) { return (p.x >> 2 << shift | p.y) << 2 | (p.x & 3); }

// Dividing integers is slow on every device. This is exact for quotients below 2^20.
int divide(int dividend, int divisor) {
  int quotient = int(float(dividend) * (1.0 / float(divisor)));
  int rest = dividend - quotient * divisor;
  return quotient + int(rest >= divisor) - int(rest < 0);
}
