// A copy of a texture that may change before its people are known. Macros: those of common/frame.glsl.

#include "common/frame.glsl"

vec4 pass(ivec2 p) { return storedPixel(p, targetSize, 0); }
