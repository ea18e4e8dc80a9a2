// For each frequency and row of cells: the size filter's correlation with the samples, and then their energy.
// Macros: SIZES, SIZE_CELLS, and those of views.glsl.

#include "fft/complex.glsl"
#include "views.glsl"

uniform sampler2D spectra;
uniform sampler2D models;

vec4 pass(ivec2 p) {
  const int kRows = 2 * SIZE_CELLS;
  int modelRow = slotOf(p.y / kRows) * kRows + p.y % kRows;
  vec3 sum = vec3(0);
  for (int plane = 0; plane < 4; ++plane) {
    for (int cell = 0; cell < SIZE_CELLS; ++cell) {
      int column = (plane * SIZES + p.x) * SIZE_CELLS + cell;
      vec4 x = texelFetch(spectra, ivec2(column, p.y), 0), f = texelFetch(models, ivec2(column, modelRow), 0);
      sum += vec3(dot(f, x), dot(f, timesMinusI(x)), dot(x, x));
    }
  }
  return vec4(sum, 0);
}
