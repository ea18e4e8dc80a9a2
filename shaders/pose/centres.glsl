// For each row of each image's map of centres, the best: the person nearest the middle wins. It expects no macros.

#include "pose/maps.glsl"

vec4 pass(ivec2 p) { return bestInRow(p.y, p.x, vec2(cells / 2)); }
