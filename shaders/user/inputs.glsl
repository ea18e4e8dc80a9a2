// Comes before each pass of a user's pipeline.

uniform int frameIndex;
uniform int iteration;
uniform int iterationCount;

// The storage may be larger than `size`.
struct Image { sampler2D texels; ivec2 size; };
struct UImage { usampler2D texels; ivec2 size; };
struct IImage { isampler2D texels; ivec2 size; };

vec4 read(Image image, ivec2 p) { return texelFetch(image.texels, clamp(p, ivec2(0), image.size - 1), 0); }
uvec4 read(UImage image, ivec2 p) { return texelFetch(image.texels, clamp(p, ivec2(0), image.size - 1), 0); }
ivec4 read(IImage image, ivec2 p) { return texelFetch(image.texels, clamp(p, ivec2(0), image.size - 1), 0); }

// In floats, since the hardware's filter has 8-bit weights that differ between devices.
// Texel p covers the square from p to p + 1.
vec4 bilinear(Image image, vec2 position) {
  vec2 fromFirst = clamp(position - 0.5, vec2(0), vec2(image.size - 1));
  ivec2 p = ivec2(fromFirst);
  vec2 weight = fromFirst - vec2(p);
  vec4 top = mix(read(image, p), read(image, p + ivec2(1, 0)), weight.x);
  vec4 bottom = mix(read(image, p + ivec2(0, 1)), read(image, p + 1), weight.x);
  return mix(top, bottom, weight.y);
}
