// Lists each cell of one of YuNet's strides that reaches the threshold, as `DetectorDesign::recordLength` describes.
// The tensors are `cls`, `obj`, `bbox` and `kps`. The target has the images' cells one below the other.
// It expects no macros.

#include "nn/records.glsl"

uniform int cellRows;
uniform int firstRow;
uniform float stride;
uniform float threshold;

vec4 pass(ivec2 p) {
  int index = p.y * targetSize.x + p.x;
  float score = sqrt(clamp(tensor0(index), 0.0, 1.0) * clamp(tensor1(index), 0.0, 1.0));
  if (score >= threshold) {
    ivec2 cell = ivec2(p.x, p.y % cellRows);
    beginRecord(p.y / cellRows, firstRow + cell.y * targetSize.x + cell.x, 21);
    for (int i = 0; i < 2; ++i) record((tensor2(4 * index + i) + float(cell[i])) * stride);
    for (int i = 2; i < 4; ++i) record(exp(tensor2(4 * index + i)) * stride);
    record(score);
    record(0.0);
    for (int landmark = 0; landmark < 5; ++landmark) {
      for (int i = 0; i < 2; ++i) record((tensor3(10 * index + 2 * landmark + i) + float(cell[i])) * stride);
      record(1.0);
    }
  }
  return vec4(score);
}
