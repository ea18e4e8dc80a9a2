// The spectrum of each view's response to its filter.
// Macros: those of views.glsl.

#include "spectra.glsl"

vec4 pass(ivec2 p) { return vec4(correlationAt(p.y / GRID, p % GRID).xy, 0, 0); }
