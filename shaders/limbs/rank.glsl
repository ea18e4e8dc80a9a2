// Equations 3 and 4: a limb has opposite edges half its width to either side. The channel of highest contrast counts.
// Macros: RANK_STEPS and EACH_CHANNEL.

#include "fft/tiles.glsl"
#include "rank_words.glsl"
#include "shapes.glsl"

uniform sampler2DArray responses;
uniform int planes;  // The layers that this round fills.

// Negative for a dark limb.
float rank(ivec2 p, int shape) {
  vec2 side = acrossOf(shape) * widthOf(shape) / 2;
  vec2 whole = floor(side), part = side - whole;
  // Bilinear, in the order of textureGather. The hardware's own filter has only 8-bit weights.
  vec4 weights = vec4(1 - part.x, part.x, part.x, 1 - part.x) * vec4(part.y, part.y, 1 - part.y, 1 - part.y);
  vec2 texel = 1.0 / textureSize(responses, 0).xy;
  float light = 0, dark = 0;
  EACH_CHANNEL(channel,
    vec2 centre = p + ivec2(channel, shape / 4) * targetSize;
    float near = dot(textureGather(responses, vec3((centre + whole + 1) * texel, shape % 4)), weights);
    float far = dot(textureGather(responses, vec3((centre - whole) * texel, shape % 4)), weights.zwxy);
    light = max(light, min(near, -far));
    dark = max(dark, min(-near, far)))
  return dark > light ? -dark : light;
}

uvec4 fourRanks(ivec2 p, int first) {
  vec4 contrasts = vec4(rank(p, first), rank(p, first + 1), rank(p, first + 2), rank(p, first + 3));
  return packRanks(uvec4(min(abs(contrasts), 1) * RANK_STEPS + 0.5) | uvec4(lessThan(contrasts, vec4(0))) * kDark);
}

void pass(ivec2 p, out uvec4 value[LAYERS]) {
  EACH_LAYER(layer, value[layer] = uvec4(0))
  int tileIndex = tileAt(p);
  if (tileIndex >= 0 && inside(p, validCorners(tileIndex))) {
    EACH_LAYER(layer, if (layer < planes) value[layer] = fourRanks(p, 4 * layer))
  }
}
