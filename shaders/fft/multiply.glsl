// Equation 2's multiplication, as a pass of its own.

#include "product.glsl"

vec4 pass(ivec2 p) { return product(p / planeSize, p % planeSize); }
