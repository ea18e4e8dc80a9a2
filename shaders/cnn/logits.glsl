// Each grid position's logit. Where it is high enough the outputs are listed, as passes/cnn/head.hpp describes.
// Macros: KEYS_PER_POSITION and POSE_MANIFOLD.

#include "engine/append.glsl"
#include "pairs.glsl"

uniform int firstPosition;
uniform float minLogit;

// The outputs' distance from the manifold, by the reasoning in head.hpp.
float manifoldDistance(Group first, float ninth) {
  mat3 outputs = mat3(first[0], first[1], ninth);
  const mat2x3 waves = mat2x3(0.5, 1, 0.5, -0.8660254, 0, 0.8660254);
  mat2 parts = transpose(waves) * outputs * waves;
  float along = length(vec2(parts[0][0] - parts[1][1], parts[1][0] + parts[0][1])) +
                length(vec2(parts[0][0] + parts[1][1], parts[1][0] - parts[0][1]));
  return sqrt(max(dot(first[0], first[0]) + dot(first[1], first[1]) + ninth * ninth + 2.25 - along, 0));
}

vec4 pass(ivec2 p) {
  Group first = tensor0Group(0, 0, p);
#if POSE_MANIFOLD
  Group second = tensor0Group(0, 1, p);
  float logit = 16 * (0.75 - manifoldDistance(first, second[0].x));
#else
  Group second = splat(0.0);
  float logit = first[0].x;
#endif
  if (logit >= minLogit) {
    uvec4 words = inPairs(first);
    uint key = uint(firstPosition + p.y * targetSize.x + p.x) * KEYS_PER_POSITION;
    append(key, words.x);
    append(key + 1u, words.y);
    append(key + 2u, words.z);
    append(key + 3u, words.w);
    append(key + 4u, inPairs(second).x);
  }
  return vec4(logit);
}
