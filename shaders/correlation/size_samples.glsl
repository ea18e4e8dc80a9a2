// For each view, a row of tiles that show the object at a range of widths, and below it a row at a range of heights.
// Macros: SIZES, SIZE_STEP, SIZE_CELLS, CELL, and those of views.glsl.

#include "sampling.glsl"
#include "views.glsl"

vec4 pass(ivec2 p) {
  const int kSide = SIZE_CELLS * CELL;
  const float kWithMargin = 1.2;
  ivec2 tile = p / kSide;
  int view = tile.y >> 1;
  float zoom = pow(SIZE_STEP, float(tile.x - SIZES / 2));
  mat2 stretch = (tile.y & 1) == 0 ? mat2(zoom, 0, 0, 1) : mat2(1, 0, 0, zoom);
  mat2 pixel = axesOf(view) * stretch * (kWithMargin / float(kSide));
  vec2 offset = vec2(p - tile * kSide) - 0.5 * float(kSide - 1);
  return inLevels(vec4(meanColour(centreOf(view) + pixel * offset, pixel), 1.0));
}
