// Samples a picture as cv::resize does. A picture is its width, its height, and the index of its first pixel.
// Macros: those of common/frame.glsl.

#include "common/frame.glsl"

vec3 clampedPixel(ivec2 p, ivec3 picture) {
  return storedPixel(clamp(p, ivec2(0), picture.xy - 1), picture.xy, picture.z).rgb;
}

vec3 bilinear(vec2 place, ivec3 picture) {
  ivec2 first = ivec2(floor(place - 0.5));
  vec2 share = place - 0.5 - vec2(first);
  vec3 upper = mix(clampedPixel(first, picture), clampedPixel(first + ivec2(1, 0), picture), share.x);
  vec3 lower = mix(clampedPixel(first + ivec2(0, 1), picture), clampedPixel(first + 1, picture), share.x);
  return mix(upper, lower, share.y);
}

bool liesIn(vec2 place, ivec3 picture) { return place == clamp(place, vec2(0), vec2(picture.xy)); }
