// The responses of each octave's two middle filters. The outer two matter only at peaks, and are found there.

#include "hessian.glsl"

vec4 pass(ivec2 p) { return vec4(hessianAt(p, 1, true), hessianAt(p, 2, true), 0, 0); }
