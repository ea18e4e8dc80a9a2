// The least and the greatest finite value that is shown, in each of a grid of blocks.
//
// It expects only the macros of values.glsl.

#include "values.glsl"

vec4 pass(ivec2 block) {
  ivec2 first = block * size / targetSize, end = (block + 1) * size / targetSize;
  vec2 range = vec2(3e38, -3e38);
  for (int y = first.y; y < end.y; ++y) {
    for (int x = first.x; x < end.x; ++x) {
      for (int i = 0; i < planes; ++i) {
        float value = valueAt(ivec2(x, y), plane + i);
        if (abs(value) < 3e38) range = vec2(min(range.x, value), max(range.y, value));
      }
    }
  }
  return vec4(range, 0, 0);
}
