// A subsampling at all four offsets, which stay interleaved.

#include "neurons.glsl"

uvec4 pass(ivec2 p) {
  int group = p.y / mapSize.y;
  p.y -= group * mapSize.y;
  return packGroup(subsample(fetchGroup(p, group), fetchGroup(p + ivec2(DILATION, 0), group),
                             fetchGroup(p + ivec2(0, DILATION), group), fetchGroup(p + DILATION, group), group));
}
