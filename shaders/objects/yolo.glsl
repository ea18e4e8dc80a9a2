// Lists each row of a YOLO output whose best class reaches the threshold, as `DetectorDesign::recordLength` describes.
// Macros: CLASSES, KEYPOINTS and KEYPOINT_NUMBERS; and these flags:
//   BY_FIELDS    the output has all rows' first fields, then their second, and so on, and no objectness
//   IN_CELLS     a box is relative to its row's cell, and its size is a logarithm

#include "nn/records.glsl"

uniform int images;
uniform int rows;
uniform int fields;
uniform float threshold;
#if IN_CELLS
uniform ivec2 inputSize;
#endif

float field(int image, int row, int index) {
  return tensor0(BY_FIELDS != 0 ? (image * fields + index) * rows + row : (image * rows + row) * fields + index);
}

vec4 boxOf(int image, int row) {
  vec4 box = vec4(field(image, row, 0), field(image, row, 1), field(image, row, 2), field(image, row, 3));
#if IN_CELLS
  int stride = 8;
  ivec2 cells = (inputSize + 7) / 8;
  while (row >= cells.x * cells.y) {
    row -= cells.x * cells.y;
    stride *= 2;
    cells = (inputSize + stride - 1) / stride;
  }
  box = vec4(box.xy + vec2(row % cells.x, row / cells.x), exp(box.zw)) * float(stride);
#endif
  return box;
}

vec4 pass(ivec2 p) {
  const int kFirstClass = BY_FIELDS != 0 ? 4 : 5;
  int index = p.y * targetSize.x + p.x;
  int image = min(index / rows, images - 1);
  int row = index % rows;
  float objectness = BY_FIELDS != 0 ? 1.0 : field(image, row, 4);
  bool possible = index < images * rows && objectness >= threshold;
  float best = -1.0;
  int bestClass = 0;
  // llvmpipe skips a loop that no texel needs, and no branch.
  for (int i = 0; i < (possible ? CLASSES : 0); ++i) {
    float score = field(image, row, kFirstClass + i) * objectness;
    if (score > best) {
      best = score;
      bestClass = i;
    }
  }
  if (best >= threshold) {
    vec4 box = boxOf(image, row);
    beginRecord(image, row, 6 + 3 * KEYPOINTS);
    for (int i = 0; i < 4; ++i) record(box[i]);
    record(best);
    record(float(bestClass));
    for (int i = 0; i < 3 * KEYPOINTS; ++i) {
      int given = kFirstClass + CLASSES + i / 3 * KEYPOINT_NUMBERS + min(i % 3, KEYPOINT_NUMBERS - 1);
      record(i % 3 < KEYPOINT_NUMBERS ? field(image, row, given) : 1.0);
    }
  }
  return vec4(best);
}
