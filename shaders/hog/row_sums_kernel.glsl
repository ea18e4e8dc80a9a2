// row_sums.glsl for all the weights at once, which wait in shared memory. A thread takes POSITIONS neighbours and
// THREAD_LAYERS layers, so that each feature and each weight that it reads serves many products.
// Macros: COLUMNS, GROUP_LAYERS, POSITIONS, THREADS_X, THREADS_Y, THREAD_LAYERS, WORDS, EACH_COLUMN, EACH_POSITION,
// EACH_TEXEL and EACH_THREAD_LAYER.

layout(local_size_x = THREADS_X, local_size_y = THREADS_Y) in;

uniform usampler2DArray features;
uniform sampler2D weights;  // A row for each layer of groups: by feature, then column, then layer.

const int COUNT = 2 * WORDS * COLUMNS * THREAD_LAYERS;
shared vec4 ownWeights[COUNT];

vec4 sums[POSITIONS * THREAD_LAYERS];
uvec4 texels[POSITIONS + COLUMNS - 1];  // The coming word is in x.

void addFeature(int word, int part) {
  float values[POSITIONS + COLUMNS - 1];
  EACH_TEXEL(i, values[i] = float(int((texels[i].x >> (16 * part)) & 0xFFFFu)))
  int first = (2 * word + part) * COLUMNS * THREAD_LAYERS;
  EACH_COLUMN(column, EACH_THREAD_LAYER(layer, vec4 weight = ownWeights[first + column * THREAD_LAYERS + layer];
                      EACH_POSITION(position,
                      sums[position * THREAD_LAYERS + layer] += values[position + column] * weight)))
}

void storeSum(ivec2 p, int layer, vec4 sum) {
  if (p.x < targetSize.x && layer < LAYERS) store(p, layer, sum);
}

void main() {
  for (int i = int(gl_LocalInvocationIndex); i < COUNT; i += THREADS_X * THREADS_Y) {
    ownWeights[i] = texelFetch(weights, ivec2(i, gl_WorkGroupID.x % GROUP_LAYERS), 0);
  }
  barrier();
  int firstLayer = int(gl_WorkGroupID.x % GROUP_LAYERS) * THREAD_LAYERS;
  ivec2 p = ivec2((gl_WorkGroupID.x / GROUP_LAYERS * THREADS_X + gl_LocalInvocationID.x) * POSITIONS,
                  gl_GlobalInvocationID.y);
  if (all(lessThan(p, targetSize))) {
    int lastColumn = targetSize.x + COLUMNS - 2;
    EACH_POSITION(position, EACH_THREAD_LAYER(layer, sums[position * THREAD_LAYERS + layer] = vec4(0)))
    for (int word = 0; word < WORDS; ++word) {
      if (word % 4 == 0) {
        EACH_TEXEL(i, texels[i] = texelFetch(features, ivec3(min(p.x + i, lastColumn), p.y, word / 4), 0))
      }
      addFeature(word, 0);
      addFeature(word, 1);
      EACH_TEXEL(i, texels[i].xyz = texels[i].yzw)
    }
    EACH_POSITION(position, EACH_THREAD_LAYER(layer,
              storeSum(p + ivec2(position, 0), firstLayer + layer, sums[position * THREAD_LAYERS + layer])))
  }
}
