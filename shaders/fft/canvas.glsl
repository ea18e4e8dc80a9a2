// The plane to transform: each tile's pixels, and around its image what the border rule gives.
// Macros: REFLECT, REPLICATE and SURROUND_SPACING; and those of surround.glsl.

#include "surround.glsl"

vec4 pass(ivec2 p) {
  int tileIndex = tileAt(p);
  if (tileIndex < 0) return vec4(0);
  Placement image = placementOf(tileIndex);
  ivec2 size = reducedSize(image);
  p -= image.origin;
#if REFLECT
  ivec2 period = max(2 * size - 2, 1);
  p = abs(p) % period;
  p = min(p, period - p);
#elif REPLICATE
  p = clamp(p, ivec2(0), size - 1);
#elif SURROUND_SPACING == 0
  if (!inside(p, ivec4(0, 0, size))) return vec4(0);
#endif
#if SURROUND_SPACING > 0
  vec4 pixel = inside(p, ivec4(0, 0, size)) ? reducedPixel(p, image) : surround(clamp(p, ivec2(0), size - 1), image);
#else
  vec4 pixel = reducedPixel(p, image);
#endif
  return mix(vec4(0), pixel, lessThan(ivec4(0, 1, 2, 3), ivec4(channels)));
}
