// A video's picture as RGB or as grey. `planes` is NV12, with its chroma from the row `chromaRow` on.
// Macros: COLOUR, which is 0 if the chroma is not needed.

uniform sampler2D planes;
uniform mat4x3 fromYuv;
#if COLOUR
uniform int chromaRow;
#endif

vec4 pass(ivec2 p) {
  vec3 yuv = vec3(texelFetch(planes, p, 0).r, 0.0, 0.0);
#if COLOUR
  ivec2 pair = ivec2(p.x & ~1, chromaRow + (p.y >> 1));
  yuv.yz = vec2(texelFetch(planes, pair, 0).r, texelFetch(planes, pair + ivec2(1, 0), 0).r);
#endif
  // Rounded here, since a framebuffer and an image may round differently.
  return vec4(roundEven(fromYuv * vec4(255.0 * yuv, 1.0)) / 255.0, 1.0);
}
