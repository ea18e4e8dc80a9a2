// Comes before every pass and kernel, and gives it `targetSize` and the means to write its target.
//
// Expects these macros:
//   TEXEL                   vec4, uvec4 or ivec4, as suits the target
//   TARGET_IMAGE            the target's image type, such as image2D
//   TARGET_FORMAT           the target's image layout, such as rgba8
//   LAYERED                 1 if the target is an array, else 0
//   LAYERS                  the target's number of layers, at least 1
//   DRAWN_LAYERS            the number of layers that go to draw buffers; only the fragment executor defines it
//   SRGB_TARGET             1 if the target is sRGB, else 0
//   HALF_TARGET             1 if the target holds 16-bit floats, else 0

uniform ivec2 targetSize;

// A framebuffer and an image may round differently, so these formats are rounded here, alike for both executors.
#if SRGB_TARGET
vec4 fragsightEncode(vec4 texel) {
  vec4 linear = clamp(texel, 0.0, 1.0);
  vec3 curved = 1.055 * pow(linear.rgb, vec3(1.0 / 2.4)) - 0.055;
  vec3 encoded = mix(curved, 12.92 * linear.rgb, lessThan(linear.rgb, vec3(0.0031308)));
  return roundEven(255.0 * vec4(encoded, linear.a)) / 255.0;
}
#elif HALF_TARGET
vec4 fragsightEncode(vec4 texel) {
  // A 16-bit float has 10 bits of fraction, and its smallest normal exponent is -14.
  ivec4 exponent = max(((floatBitsToInt(texel) >> 23) & 0xFF) - 127, -14) - 10;
  vec4 rounded = roundEven(texel * intBitsToFloat((127 - exponent) << 23)) * intBitsToFloat((127 + exponent) << 23);
  vec4 infinity = uintBitsToFloat((floatBitsToUint(texel) & 0x80000000u) | 0x7F800000u);
  return mix(rounded, infinity, greaterThan(abs(rounded), vec4(65504.0)));
}
#else
#define fragsightEncode(texel) texel
#endif

#if !defined(DRAWN_LAYERS)
#define STORES 1
#elif DRAWN_LAYERS < LAYERS
#define STORES 1
#else
#define STORES 0
#endif

#if STORES
layout(binding = 0, TARGET_FORMAT) uniform restrict writeonly TARGET_IMAGE targetImage;

void store(ivec2 p, int layer, TEXEL value) {
#if LAYERED
  imageStore(targetImage, ivec3(p, layer), fragsightEncode(value));
#else
  imageStore(targetImage, p, fragsightEncode(value));
#endif
}

#if !LAYERED
void store(ivec2 p, TEXEL value) { store(p, 0, value); }
#endif
#endif
