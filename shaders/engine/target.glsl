// Comes before every pass and kernel.

uniform ivec2 targetSize;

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
  imageStore(targetImage, ivec3(p, layer), value);
#else
  imageStore(targetImage, p, value);
#endif
}
#endif
