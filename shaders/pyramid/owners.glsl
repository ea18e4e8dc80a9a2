// For each grain of a sheet, the index of its patch plus one, or 0 in a gap.

#include "common/corners.glsl"
#include "patches.glsl"

uniform int patchCount;
uniform ivec2 grain;

uvec4 pass(ivec2 p) {
  int owner = 0;
  for (int i = 0; i < patchCount; ++i) {
    if (inside(p * grain - patchOrigin(i), ivec4(0, 0, patchSize(i)))) owner = i + 1;
  }
  return uvec4(owner);
}
