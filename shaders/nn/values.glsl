// A tensor's values in plain order, row after row. It expects no macros.

uniform int count;

vec4 pass(ivec2 p) { return vec4(tensor0(min(p.y * targetSize.x + p.x, count - 1))); }
