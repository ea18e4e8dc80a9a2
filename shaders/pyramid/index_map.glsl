// The index map of an atlas page: for each cell of `alignment` pixels, the index of its tile plus one, or 0 in a gap.

#include "common/corners.glsl"
#include "tiles.glsl"

uniform int tileCount;
uniform ivec2 alignment;

uvec4 pass(ivec2 p) {
  int entry = 0;
  for (int i = 0; i < tileCount; ++i) {
    if (inside(p * alignment - tileOrigin(i), ivec4(0, 0, tileSize(i)))) entry = i + 1;
  }
  return uvec4(entry);
}
