// What each filter still gets wrong on its view, divided by what it takes to mend that. Times the view's spectrum, this
// is the change of least size that fits the view: the Sherman-Morrison solution of STRCF's first subproblem.
// Macros: those of views.glsl.

#include "spectra.glsl"

const float kPi = 3.14159265;

// The wanted response is a Gaussian at no shift. Sampling folds its spectrum once.
float labelAt(ivec2 frequency, float sigma) {
  vec4 cycles = vec4(frequency, frequency - GRID) / float(GRID);
  vec4 terms = exp(-2.0 * kPi * kPi * sigma * sigma * cycles * cycles);
  return 2.0 * kPi * sigma * sigma * (terms.x + terms.z) * (terms.y + terms.w);
}

vec4 pass(ivec2 p) {
  const float kTemporalWeight = 0.8 * float(GRID * GRID);
  int view = p.y / GRID;
  ivec2 frequency = p % GRID;
  // The spectrum of the real part is the mean of this and its mirror image's conjugate.
  vec3 here = correlationAt(view, frequency), mirrored = correlationAt(view, (GRID - frequency) % GRID);
  vec3 real = 0.5 * (here + mirrored * vec3(1, -1, 1));
  // A wide view's object has few cells, and gives about a third of what is asked of it.
  float label = (levelOf(view) == 0 ? 1.0 : 3.0) * labelAt(frequency, max(float(objectCellsOf(view)) / 16.0, 0.6));
  return vec4(vec2(label - real.x, real.y) / (real.z + kTemporalWeight), 0, 0);
}
