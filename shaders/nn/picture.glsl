// A network's input from regions of a picture, or from pictures that follow one another in a folded texture.
// It is black outside the picture.
// Macros: BGR, EXACT, GAIN, GREY_FRAME, GREY_INPUT and OFFSET; and those of common/frame.glsl.

#include "nn/bilinear.glsl"

struct Region {
  vec4 mapping;  // The picture's pixels to one of the input's, and where the input's corner lies.
  ivec4 picture;  // Its width, its height, and the index of its first pixel.
};
layout(std140) uniform Regions { Region regions[512]; };

Group source(int image, ivec2 p) {
  Region region = regions[image];
#if EXACT
  vec3 colour = clampedPixel(p + ivec2(region.mapping.zw), region.picture.xyz);
#else
  vec2 place = (vec2(p) + 0.5) * region.mapping.xy + region.mapping.zw;
  vec3 colour = liesIn(place, region.picture.xyz) ? bilinear(place, region.picture.xyz) : vec3(0);
#endif
  if (GREY_FRAME != 0) colour = colour.rrr;
  if (GREY_INPUT != 0) colour = vec3(dot(colour, vec3(0.299, 0.587, 0.114)));
  colour = colour * GAIN + OFFSET;
  return Group(vec4(BGR != 0 ? colour.bgr : colour, 0), vec4(0));
}
