// A convolution as a matrix product. A work group brings a chunk of terms for its pixels into shared memory, so that
// whatever is fused before the convolution is worked out once for all of the group's channels.
//
// Its threads are ACROSS x SLICES x GROUPS. Each has DEPTH pixels, one group of channels, and a slice of the terms.
// passes/nn/tiling.hpp chooses these numbers. Nothing depends on the size of a subgroup.
// Macros: those five and CHUNK; DILATION, KERNEL, PADDING, SPAN and STRIDE; OUTPUT_GROUPS, OUTPUT_SIZE, PIXELS and
// TERMS; EACH_CHANNEL, EACH_LANE and EACH_PIXEL; and those of window.glsl and target.glsl.

#include "window.glsl"

layout(local_size_x = ACROSS * SLICES * GROUPS) in;

const int THREADS = ACROSS * SLICES * GROUPS;
const int WIDTH = ACROSS * DEPTH;
const int ALL_TERMS = KERNEL.x * KERNEL.y * SPAN;
const int BLOCKS = (OUTPUT_GROUPS + GROUPS - 1) / GROUPS;
const int STAGE = max(CHUNK * WIDTH, SLICES > 1 ? THREADS * DEPTH : 1);

shared vec4 stage[2][STAGE];

Group staged(int i) { return Group(stage[0][i], stage[1][i]); }

void keep(int i, Group group) {
  stage[0][i] = group[0];
  stage[1][i] = group[1];
}

// Gives x, y and the image.
ivec3 placeOfPixel(int pixel) {
  int row = DIVIDE(pixel, OUTPUT_SIZE.x);
  int image = DIVIDE(row, OUTPUT_SIZE.y);
  return ivec3(pixel - row * OUTPUT_SIZE.x, row - image * OUTPUT_SIZE.y, image);
}

float addProducts(float sum, Group value, Group weight) {
  EACH_LANE(lane, sum += value[lane >> 2][lane & 3] * weight[lane >> 2][lane & 3])
  return sum;
}

void finish(int pixel, int group, Group sum) {
  if (pixel < PIXELS && group < OUTPUT_GROUPS) {
    ivec3 p = placeOfPixel(pixel);
    put(0, afterSums(p.z, group, p.xy, scaled(sum) + biasAt(group)));
    storeItem(((p.z * OUTPUT_GROUPS + group) * OUTPUT_SIZE.y + p.y) * OUTPUT_SIZE.x + p.x);
  }
}

void main() {
  uint thread = gl_LocalInvocationID.x;
  int firstPixel = int(uint(workGroup()) / BLOCKS) * WIDTH;
  int firstGroup = int(uint(workGroup()) % BLOCKS) * GROUPS;
  int column = int(thread % ACROSS);
  int slice = int(thread / ACROSS % SLICES);
  int group = firstGroup + int(thread / (ACROSS * SLICES));
  int firstWeight = min(group, OUTPUT_GROUPS - 1) * 8 * ALL_TERMS;

  // Each thread stages one pixel, for every so many terms.
  uint own = thread % WIDTH;
  ivec3 source = placeOfPixel(min(firstPixel + int(own), PIXELS - 1));
  ivec2 corner = source.xy * STRIDE - PADDING;
  int ownStage = int(own / ACROSS * (CHUNK * ACROSS) + own % ACROSS);

  Group sums[DEPTH];
  EACH_PIXEL(pixel, sums[pixel] = splat(0.0))
  // TERMS is not a constant, which keeps the compiler from unrolling more than the instruction cache holds.
  for (int first = 0; first < TERMS; first += CHUNK) {
    int count = min(CHUNK, TERMS - first);
    if (first > 0) barrier();
    for (int turn = 0; turn < CHUNK; turn += THREADS / WIDTH) {
      int i = turn + int(thread / WIDTH);
      uint term = uint(min(first + i, ALL_TERMS - 1));
      uint tap = term / SPAN;
      Group value = tapAt(source.z, int(term % SPAN), corner + ivec2(tap % KERNEL.x, tap / KERNEL.x) * DILATION);
      if (i < CHUNK) keep(ownStage + i * ACROSS, value);
    }
    barrier();
    for (int i = slice; i < count; i += SLICES) {
      Group values[DEPTH];
      EACH_PIXEL(pixel, values[pixel] = staged((pixel * CHUNK + i) * ACROSS + column))
      EACH_CHANNEL(channel,
        Group weight = weightAt(firstWeight + first + i + channel * ALL_TERMS);
        EACH_PIXEL(pixel,
          sums[pixel][channel >> 2][channel & 3] =
              addProducts(sums[pixel][channel >> 2][channel & 3], values[pixel], weight)))
    }
  }

#if SLICES == 1
  EACH_PIXEL(pixel, finish(firstPixel + pixel * ACROSS + column, group, sums[pixel]))
#else
  const int RESULTS = WIDTH * GROUPS;
  barrier();
  EACH_PIXEL(pixel, keep(slice * RESULTS + (group - firstGroup) * WIDTH + pixel * ACROSS + column, sums[pixel]))
  barrier();
  for (uint result = thread; result < RESULTS; result += THREADS) {
    Group sum = splat(0.0);
    for (int part = 0; part < SLICES; ++part) sum += staged(part * RESULTS + int(result));
    finish(firstPixel + int(result % WIDTH), firstGroup + int(result / WIDTH), sum);
  }
#endif
}
