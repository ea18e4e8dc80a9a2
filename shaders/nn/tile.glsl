// Finishes the sums that `accumulate` leaves for one group at each pixel of a tile.
// Macros: OUTPUT_SIZE, POOLING, TILE, EACH_PIXEL and EACH_RESULT; and those of each_item.glsl.

void compute(int item) {
  locate(item);
  int image = imageOf();
  ivec2 corner = ivec2(at3, at2) * TILE;
  EACH_PIXEL(pixel, sums[pixel] = splat(0.0))
  accumulate(image, at1, corner);
  Group bias = biasAt(at1);
  // A tile may reach past the edge, where the other tensors of the epilogue have no values.
  EACH_PIXEL(pixel,
    ivec2 p = min(corner + ivec2(pixel % TILE.x, pixel / TILE.x), OUTPUT_SIZE - 1);
    sums[pixel] = afterSums(image, at1, p, scaled(sums[pixel]) + bias))
#if POOLING
  EACH_RESULT(result,
    ivec2 p = min(corner / 2 + ivec2(result, 0), POOLED_SIZE - 1);
    Group upper = POOL(sums[2 * result], sums[2 * result + 1]);
    Group lower = POOL(sums[TILE.x + 2 * result], sums[TILE.x + 2 * result + 1]);
    put(result, afterPooling(image, at1, p, POOL(upper, lower))))
#else
  EACH_RESULT(result, put(result, sums[result]))
#endif
}
