// One group of a layer's maps at 2x2 places, which share each fetch of weights. A plain target takes them subsampled.

#include "neurons.glsl"

uniform usampler2D weights;  // A row for each group of maps, and a texel for each lane of each term.

Group sums[4];

void addTerm(ivec2 place, int inputGroup, ivec2 firstWeight) {
  Group inputs[4];
  EACH_CORNER(corner, inputs[corner] = fetchGroup(place + ivec2(corner & 1, corner >> 1), inputGroup))
  EACH_LANE(lane,
    Group weight = unpackGroup(texelFetch(weights, firstWeight + ivec2(lane, 0), 0));
    EACH_CORNER(corner,
      float value = (lane < 4 ? inputs[corner].low : inputs[corner].high)[lane & 3];
      sums[corner].low += value * weight.low;
      sums[corner].high += value * weight.high))
}

// Leaves the activated values in `sums`, and returns their group.
int convolve(ivec2 p) {
  int group = p.y / (mapSize.y / 2);
  ivec2 place = 2 * p - ivec2(0, group * mapSize.y);
  Group bias = constantsOf(group, 0);
  EACH_CORNER(corner, sums[corner] = bias)
  for (int term = 0; term < ROWS * COLUMNS * INPUT_GROUPS; ++term) {
    int tap = term / INPUT_GROUPS;
    addTerm(place + DILATION * ivec2(tap % COLUMNS, tap / COLUMNS), term % INPUT_GROUPS, ivec2(8 * term, group));
  }
  EACH_CORNER(corner, sums[corner] = Group(activate(sums[corner].low), activate(sums[corner].high)))
  return group;
}

#if LAYERED
void pass(ivec2 p, out uvec4 value[LAYERS]) {
  convolve(p);
  EACH_CORNER(corner, value[corner] = packGroup(sums[corner]))
}
#else
uvec4 pass(ivec2 p) {
  int group = convolve(p);
  return packGroup(subsample(sums[0], sums[1], sums[2], sums[3], group));
}
#endif
