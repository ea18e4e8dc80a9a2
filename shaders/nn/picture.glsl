// A network's input from regions of a picture, or from pictures that follow one another in a folded texture.
// It samples as cv::resize does, and gives `fill` outside the picture.
// Macros: BGR, EXACT, GAIN, GREY_FRAME, GREY_INPUT and OFFSET; and those of common/frame.glsl.

#include "common/frame.glsl"

struct Region {
  vec4 mapping;  // The picture's pixels to one of the input's, and where the input's corner lies.
  ivec4 picture;  // Its width, its height, and the index of its first pixel.
};
layout(std140) uniform Regions { Region regions[512]; };
uniform float fill;

vec3 colourAt(ivec2 p, ivec4 picture) {
  vec3 colour = storedPixel(clamp(p, ivec2(0), picture.xy - 1), picture.xy, picture.z).rgb;
  return GREY_FRAME != 0 ? colour.rrr : colour;
}

Group source(int image, ivec2 p) {
  Region region = regions[image];
#if EXACT
  vec3 colour = colourAt(p + ivec2(region.mapping.zw), region.picture);
#else
  vec2 place = (vec2(p) + 0.5) * region.mapping.xy + region.mapping.zw;
  ivec2 first = ivec2(floor(place - 0.5));
  vec2 share = place - 0.5 - vec2(first);
  vec3 upper = mix(colourAt(first, region.picture), colourAt(first + ivec2(1, 0), region.picture), share.x);
  vec3 lower = mix(colourAt(first + ivec2(0, 1), region.picture), colourAt(first + 1, region.picture), share.x);
  bool inside = place == clamp(place, vec2(0), vec2(region.picture.xy));
  vec3 colour = inside ? mix(upper, lower, share.y) : vec3(fill);
#endif
  if (GREY_INPUT != 0) colour = vec3(dot(colour, vec3(0.299, 0.587, 0.114)));
  colour = colour * GAIN + OFFSET;
  return Group(vec4(BGR != 0 ? colour.bgr : colour, 0), vec4(0));
}
