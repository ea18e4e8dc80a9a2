// Each site's logit. Where it is high enough the outputs are listed, as passes/cnn/head.hpp describes.

#include "engine/append.glsl"
#include "maps.glsl"

uniform int firstSite;
uniform float leastLogit;

// The outputs' distance from the manifold, by the reasoning in head.hpp.
float manifoldDistance(Group first, float ninth) {
  mat3 outputs = mat3(first.low, first.high, ninth);
  const mat2x3 waves = mat2x3(0.5, 1, 0.5, -0.8660254, 0, 0.8660254);
  mat2 parts = transpose(waves) * outputs * waves;
  float along = length(vec2(parts[0][0] - parts[1][1], parts[1][0] + parts[0][1])) +
                length(vec2(parts[0][0] + parts[1][1], parts[1][0] - parts[0][1]));
  return sqrt(max(dot(first.low, first.low) + dot(first.high, first.high) + ninth * ninth + 2.25 - along, 0));
}

vec4 pass(ivec2 p) {
  uvec4 words = fetchWords(p, 0);
#if POSE_MANIFOLD
  uint lastWord = fetchWords(p, 1).x;
  float logit = 16 * (0.75 - manifoldDistance(unpackGroup(words), unpackHalf2x16(lastWord).x));
#else
  uint lastWord = 0u;
  float logit = unpackHalf2x16(words.x).x;
#endif
  if (logit >= leastLogit) {
    uint key = uint(firstSite + p.y * mapSize.x + p.x) * KEYS_PER_SITE;
    append(key, words.x);
    append(key + 1u, words.y);
    append(key + 2u, words.z);
    append(key + 3u, words.w);
    append(key + 4u, lastWord);
  }
  return vec4(logit);
}
