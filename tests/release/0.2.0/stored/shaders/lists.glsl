//!version 2
//!image other
//!param vec2 weights = 1, 0

//!pass weighed
//!input other
vec4 pass(ivec2 p) { return vec4(dot(weights, read(other, p).rg)); }

//!list points
//!input weighed
