// Where four pixels of a tile lie in its octave, with a row for each tile: in layer 0 its columns, in layer 1 its rows.
// A tap is a pixel of the octave << WEIGHT_BITS | how far it is to the next, in 256ths.
// Macros: REFLECTS and WEIGHT_BITS.

#include "tiles.glsl"

int withinLevel(int pixel, int size) {
#if REFLECTS
  int period = max(2 * size - 2, 1), phase = abs(pixel) % period;
  return min(phase, period - phase);
#else
  return clamp(pixel, 0, size - 1);
#endif
}

uint tap(int index, int axis, int pixel) {
  double ratio = packDouble2x32(axis == 0 ? stepBits(index).xy : stepBits(index).zw);
  // Rounded step by step as OpenCV does, which decides ties.
  precise double centre = ratio * (withinLevel(cornerInLevel(index)[axis] + pixel, levelSize(index)[axis]) + 0.5LF);
  precise double position = clamp(centre - 0.5LF, 0.0LF, double(octaveSize(index)[axis] - 1));
  int first = int(position);
  return uint((first << WEIGHT_BITS) | int(roundEven((position - first) * 256.0LF)));
}

void pass(ivec2 p, out uvec4 value[LAYERS]) {
  EACH_LAYER(axis, for (int i = 0; i < 4; ++i) value[axis][i] = tap(p.y, axis, 4 * p.x + i))
}
