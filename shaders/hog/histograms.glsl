// A grid position's histograms, by row of cells, then column, then vote; four values to a layer.
// The weights are separable, so each row of pixels is summed across first.
// Macros: CELLS_X, NORM_PER_CELL, STRIDE_X, STRIDE_Y, SUPPORT_X, SUPPORT_Y, VOTES, EACH_CELL_X, EACH_CELL_Y,
// EACH_SUPPORT_X and EACH_VOTE; and those of gradient_words.glsl.

#include "common/inputs.glsl"
#include "gradient_words.glsl"

UINT_LAYERS(rgba32ui) gradients;

float rowSums[CELLS_X * VOTES];
// Otherwise a compiler may fuse and regroup the sums differently for each executor.
precise float sums[4 * LAYERS + 1];

void addToCell(Voter voter, int x, int cell) {
  float weight = weightAcross(x, cell);
  if (weight > 0.0) {
    EACH_VOTE(i, rowSums[cell * VOTES + i] = withVote(rowSums[cell * VOTES + i], voter, weight, i))
  }
}

uint word(ivec2 p, int x, int y, int firstLayer) {
  ivec3 texel = ivec3(p.y * STRIDE_Y + y, p.x + x / STRIDE_X, firstLayer + x % STRIDE_X / 4);
  return texelOf(gradients, texel)[x % STRIDE_X % 4];
}

void sumRow(ivec2 p, int y) {
  // Fetched together before any is used, so that llvmpipe's cache misses overlap.
  uvec2 words[SUPPORT_X];
  EACH_SUPPORT_X(x, words[x] = uvec2(word(p, x, y, 0), bool(NORM_PER_CELL) ? word(p, x, y, STRIP_LAYERS) : 0u))
  EACH_CELL_X(cell, EACH_VOTE(i, rowSums[cell * VOTES + i] = 0.0))
  EACH_SUPPORT_X(x, Voter voter = unpackVoter(words[x].x, words[x].y); EACH_CELL_X(cell, addToCell(voter, x, cell)))
}

void addRow(int y, int cellRow) {
  float weight = weightDown(y, cellRow);
  EACH_CELL_X(cell, EACH_VOTE(i, int at = (cellRow * CELLS_X + cell) * VOTES + i;
                              sums[at] = fma(weight, rowSums[cell * VOTES + i], sums[at])))
}

float result(int i) { return tally(i % VOTES, sums[i], sums[i + 1]); }

void pass(ivec2 p, out vec4 value[LAYERS]) {
  EACH_LAYER(i, sums[4 * i] = sums[4 * i + 1] = sums[4 * i + 2] = sums[4 * i + 3] = 0.0)
  sums[4 * LAYERS] = 0.0;
  // With the test at its top, a loop runs once more in software.
  int y = 0;
  do {
    sumRow(p, y);
    EACH_CELL_Y(cellRow, addRow(y, cellRow))
  } while (++y < SUPPORT_Y);
  EACH_LAYER(i, value[i] = vec4(result(4 * i), result(4 * i + 1), result(4 * i + 2), result(4 * i + 3)))
}
