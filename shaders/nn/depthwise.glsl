// A depthwise convolution, for one group at a tile of pixels. It fetches the patch under ROWS rows of the kernel once,
// and adds each value to every pixel that it reaches. Only a tile of one pixel may have a dilation.
// Macros: DILATION, KERNEL, PADDING, ROWS, STRIDE, EACH_PLACE and EACH_TAP; and those of tile.glsl and window.glsl.

#include "window.glsl"

const int PATCH_WIDTH = (TILE.x - 1) * STRIDE.x + KERNEL.x;

Group sums[TILE.x * TILE.y];

void accumulate(int image, int group, ivec2 corner) {
  for (int row = 0; row < KERNEL.y; row += ROWS) {
    Group weights[ROWS * KERNEL.x];
    EACH_TAP(tap, weights[tap] = weightAt((group * KERNEL.y + row) * KERNEL.x + tap))
    ivec2 first = corner * STRIDE - PADDING + ivec2(0, row * DILATION.y);
    EACH_PLACE(place,
      const ivec2 offset = ivec2(place % PATCH_WIDTH, place / PATCH_WIDTH);
      Group value = tapAt(image, group, first + offset * DILATION);
      EACH_PIXEL(pixel,
        const ivec2 tap = offset - ivec2(pixel % TILE.x, pixel / TILE.x) * STRIDE;
        const bool reaches = tap.x >= 0 && tap.x < KERNEL.x && tap.y >= 0 && tap.y < ROWS;
        if (reaches) sums[pixel] += matrixCompMult(value, weights[reaches ? tap.y * KERNEL.x + tap.x : 0])))
  }
}

#include "tile.glsl"
