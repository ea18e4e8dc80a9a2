// The spectrum of the change to each filter, before it is confined to the object.
// Macros: those of views.glsl.

#include "spectra.glsl"

uniform sampler2D residuals;

vec4 pass(ivec2 p) {
  return times(spectrumAt(p.y / GRID, p.x / GRID, p % GRID), texelFetch(residuals, ivec2(p.x % GRID, p.y), 0).xy);
}
