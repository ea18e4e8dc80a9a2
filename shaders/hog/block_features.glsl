// A block's histograms, normalised together.
// Macros: BINS, CLIP, DEPTH, EPSILON, NORM_L2, REACH_X and EACH_FEATURE; and those of feature_words.glsl.

#include "feature_words.glsl"

float energy() {
  float sum = 0.0;
  EACH_FEATURE(i, sum += features[i] * features[i])
  return sum;
}

void pass(ivec2 p, out uvec4 value[LAYERS]) {
#if NORM_L2
  EACH_FEATURE(i, features[i] = histogram(p + ivec2(i / BINS % REACH_X, i / BINS / REACH_X), i % BINS))
  float scale = inversesqrt(energy() + EPSILON * EPSILON);
#else
  // The two constants are OpenCV's, which its detectors were trained with.
  EACH_FEATURE(i, features[i] = histogram(p, i))
  float scale = 1.0 / (sqrt(energy()) + 0.1 * DEPTH);
  EACH_FEATURE(i, features[i] = min(features[i] * scale, CLIP))
  scale = 1.0 / (sqrt(energy()) + 1e-3);
#endif
  EACH_FEATURE(i, features[i] *= scale)
  packFeatures(value);
}
