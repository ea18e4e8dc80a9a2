// Lists each keypoint's y and x, as parts of the crop, and its score. The tensors are the heat maps and the offsets.
// It expects no macros.

#include "nn/records.glsl"
#include "pose/maps.glsl"

uniform sampler2D rowBests;

vec4 pass(ivec2 p) {
  int map = p.y * kKeypoints + p.x;
  ivec2 cell = bestCell(rowBests, map);
  beginRecord(p.y, p.x, 3);
  record((float(cell.y) + tensor1(indexOf(2 * map, cell))) / float(cells.y));
  record((float(cell.x) + tensor1(indexOf(2 * map + 1, cell))) / float(cells.x));
  record(tensor0(indexOf(map, cell)));
  return vec4(0);
}
