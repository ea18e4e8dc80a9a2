// The numerators of every object's two size filters, moved towards its new samples if it has any. The wanted response
// is a Gaussian at the size that was found, so the samples need not be taken again there.
// Macros: SIZES, SIZE_CELLS, and those of views.glsl.

#include "fft/complex.glsl"
#include "views.glsl"

uniform sampler2D models;
uniform sampler2D spectra;
uniform float learningRate;

vec4 pass(ivec2 p) {
  const int kRows = 2 * SIZE_CELLS;
  int view = viewOf(p.y / kRows, 0), row = p.y % kRows;
  vec4 known = texelFetch(models, p, 0);
  if (view < 0) return known;
  int frequency = (p.x / SIZE_CELLS + SIZES / 2) % SIZES - SIZES / 2;
  float radians = 2.0 * 3.14159265 * float(frequency) / float(SIZES);
  float phase = radians * (row < SIZE_CELLS ? sizeStepsOf(view).x : sizeStepsOf(view).y);
  vec2 conjugateLabel = exp(-0.5 * radians * radians) * vec2(cos(phase), sin(phase));
  vec4 taught = times(texelFetch(spectra, ivec2(p.x, view * kRows + row), 0), conjugateLabel);
  return mix(known, taught, learningRate * rateOf(view));
}
