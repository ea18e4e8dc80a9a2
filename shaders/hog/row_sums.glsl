// The features from this grid position rightwards, times each row of a chunk of the weights; four rows to a layer.
// Macros: DEPTH, SOFTWARE, WEIGHTS, EACH_COLUMN and EACH_FEATURE.

#include "common/inputs.glsl"

UINT_LAYERS(rgba32ui) features;
uniform int firstColumn;

// Constants, not a uniform block: llvmpipe checks the bounds of every load from one.
const vec4 weights[] = WEIGHTS;

vec4 sums[LAYERS];
uvec4 texel;

void addFeature(ivec2 p, int column, int i) {
  if (i % 8 == 0) texel = texelOf(features, ivec3(p.x + firstColumn + column, p.y, i / 8));
  float feature = float(int((texel[i % 8 / 2] >> (i % 2 * 16)) & 0xFFFFu));
  EACH_LAYER(layer, sums[layer] += feature * weights[(column * DEPTH + i) * LAYERS + layer])
}

void pass(ivec2 p, out vec4 value[LAYERS]) {
  EACH_LAYER(layer, sums[layer] = vec4(0))
  EACH_COLUMN(column, EACH_FEATURE(i, addFeature(p, column, i)))
  value = sums;
}
