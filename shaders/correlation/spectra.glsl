// Reads the spectra of views and of filters. A texel packs four real channels as two complex ones. So the real part of
// a correlation of packed channels is the sum of the correlations of the real ones.
// An object's two filters lie side by side, each with its four planes.

#include "fft/complex.glsl"
#include "views.glsl"

uniform sampler2D spectra;
uniform sampler2D filters;

// The window's mean is left out, so that a change of light or tint is no change.
vec4 spectrumAt(int view, int plane, ivec2 frequency) {
  vec4 spectrum = texelFetch(spectra, frequency + GRID * ivec2(plane, view), 0);
  return frequency == ivec2(0) ? vec4(0) : spectrum;
}

// The filter's correlation with the view at one frequency, and then the view's energy there.
vec3 correlationAt(int view, ivec2 frequency) {
  ivec2 first = frequency + GRID * ivec2(4 * levelOf(view), slotOf(view));
  vec3 sum = vec3(0);
  for (int plane = 0; plane < 4; ++plane) {
    vec4 x = spectrumAt(view, plane, frequency);
    vec4 f = texelFetch(filters, first + ivec2(plane * GRID, 0), 0);
    sum += vec3(dot(f, x), dot(f, timesMinusI(x)), dot(x, x));
  }
  return sum;
}
