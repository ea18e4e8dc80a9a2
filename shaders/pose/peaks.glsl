// For each row of each heat map, the best cell near where the centre's regression puts that keypoint.
// The tensors are the heat maps and the regression. It expects no macros.

#include "pose/maps.glsl"

uniform sampler2D rowBests;

vec4 pass(ivec2 p) {
  ivec2 centre = bestCell(rowBests, p.y / kKeypoints);
  vec2 regressed = vec2(tensor1(indexOf(2 * p.y + 1, centre)), tensor1(indexOf(2 * p.y, centre)));
  return bestInRow(p.y, p.x, vec2(centre) + regressed);
}
