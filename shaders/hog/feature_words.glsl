// What the two normalising passes share: reading histograms, and packing features eight to a layer.
// Macros: DEPTH, SOFTWARE and EACH_FEATURE.

#include "common/inputs.glsl"

FLOAT_LAYERS(rgba32f) histograms;

float features[DEPTH];

float histogram(ivec2 position, int i) { return texelOf(histograms, ivec3(position, i / 4))[i % 4]; }

void packFeatures(out uvec4 value[LAYERS]) {
  EACH_LAYER(layer, value[layer] = uvec4(0))
  EACH_FEATURE(i, value[i / 8][i % 8 / 2] |= uint(int(clamp(features[i], 0.0, 1.0) * 65535.0 + 0.5)) << (i % 2 * 16))
}
