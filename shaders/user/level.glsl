// One level of the pyramid's atlas, unpacked into a texture of its own.

uniform usampler2DArray atlas;
uniform ivec2 origin;

float channel(ivec2 p, int layer) {
  uvec2 words = texelFetch(atlas, ivec3(p.x >> 3, p.y, min(layer, atlas_LAYERS - 1)), 0).xy;
  return float(bitfieldExtract((p.x & 4) == 0 ? words.x : words.y, 8 * (p.x & 3), 8)) / 255.0;
}

vec4 pass(ivec2 p) { return vec4(channel(origin + p, 0), channel(origin + p, 1), channel(origin + p, 2), 1); }
