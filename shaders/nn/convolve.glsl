// A convolution, for one group of channels at a tile of pixels that share each fetch of weights.
// A term is a group of the input at a tap. For each term, each output channel has a group of weights.
// Unless LAST_LANES is 0, the last group of the input has only so many channels.
// Macros: DILATION, KERNEL, LAST_LANES, PADDING, SOFTWARE, SPAN, STRIDE, EACH_CHANNEL and EACH_LANE; and those of
// tile.glsl and window.glsl.

#include "window.glsl"

Group sums[TILE.x * TILE.y];

float addProducts(float sum, Group value, Group weight, int lanes) {
  EACH_LANE(lane, if (lane < lanes) sum += value[lane >> 2][lane & 3] * weight[lane >> 2][lane & 3])
  return sum;
}

// Each tap's values are then those of the tap before, but for the tile's last column. On a GPU that gains nothing.
const bool SLIDES = bool(SOFTWARE) && KERNEL.x > 1 && STRIDE.x == 1 && DILATION.x == 1;

// One row of the kernel, for one group of the input.
void addRow(int image, int inputGroup, ivec2 first, int term, int lanes) {
  Group values[TILE.x * TILE.y + 1];
#define FETCH(pixel) tapAt(image, inputGroup, first + ivec2((pixel) % TILE.x, (pixel) / TILE.x) * STRIDE)
  EACH_PIXEL(pixel, if (SLIDES && pixel % TILE.x < TILE.x - 1) values[pixel + 1] = FETCH(pixel))
  // With the test at its top, a loop runs once more in software.
  int x = 0;
  do {
    EACH_PIXEL(pixel, values[pixel] = SLIDES && pixel % TILE.x < TILE.x - 1 ? values[pixel + 1] : FETCH(pixel))
    EACH_CHANNEL(channel,
      Group weight = weightAt(8 * (term + x * SPAN) + channel);
      EACH_PIXEL(pixel,
        sums[pixel][channel >> 2][channel & 3] = addProducts(sums[pixel][channel >> 2][channel & 3], values[pixel], weight, lanes)))
    first.x += DILATION.x;
  } while (KERNEL.x > 1 && ++x < KERNEL.x);
}

void accumulate(int image, int group, ivec2 corner) {
  int firstGroup = firstInputGroup(group);
  int term = group * KERNEL.x * KERNEL.y * SPAN;
  int y = 0;
  do {
    ivec2 first = corner * STRIDE - PADDING + ivec2(0, y * DILATION.y);
    int i = 0;
    do {
      addRow(image, firstGroup + i, first, term + i, 8);
    } while (++i < SPAN - min(LAST_LANES, 1));
#if LAST_LANES > 0
    addRow(image, SPAN - 1, first, term + i, LAST_LANES);
#endif
    term += KERNEL.x * SPAN;
  } while (KERNEL.y > 1 && ++y < KERNEL.y);
}

#include "tile.glsl"
