// A convolution, for one group of channels at a tile of pixels that share each fetch of weights.
// A term is a group of the input at a tap. For each term, each output channel has a group of weights.
// Unless LAST_LANES is 0, the last group of the input has only so many channels.
// Macros: DILATION, KERNEL, LAST_LANES, PADDING, SPAN, STRIDE, EACH_CHANNEL and EACH_LANE; and those of tile.glsl and window.glsl.

#include "window.glsl"

Group sums[TILE.x * TILE.y];

float addProducts(float sum, Group value, Group weight, int lanes) {
  EACH_LANE(lane, if (lane < lanes) sum += value[lane >> 2][lane & 3] * weight[lane >> 2][lane & 3])
  return sum;
}

void addTerm(int image, int inputGroup, ivec2 first, int term, int lanes) {
  Group values[TILE.x * TILE.y];
  EACH_PIXEL(pixel, values[pixel] = tapAt(image, inputGroup, first + ivec2(pixel % TILE.x, pixel / TILE.x) * STRIDE))
  EACH_CHANNEL(channel,
    Group weight = weightAt(8 * term + channel);
    EACH_PIXEL(pixel,
      sums[pixel][channel >> 2][channel & 3] = addProducts(sums[pixel][channel >> 2][channel & 3], values[pixel], weight, lanes)))
}

void accumulate(int image, int group, ivec2 corner) {
  int firstGroup = firstInputGroup(group);
  int term = group * KERNEL.x * KERNEL.y * SPAN;
  for (int y = 0; y < KERNEL.y; ++y) {
    for (int x = 0; x < KERNEL.x; ++x) {
      ivec2 first = corner * STRIDE - PADDING + ivec2(x, y) * DILATION;
      for (int i = 0; i < SPAN - min(LAST_LANES, 1); ++i) addTerm(image, firstGroup + i, first, term++, 8);
#if LAST_LANES > 0
      addTerm(image, SPAN - 1, first, term++, LAST_LANES);
#endif
    }
  }
}

#include "tile.glsl"
