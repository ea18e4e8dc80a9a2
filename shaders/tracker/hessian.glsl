// The Hessian's determinant by box filters of three lobes.

#include "atlas.glsl"
#include "boxes.glsl"

// The response where a filter leaves the frame. Nothing beside it is a maximum.
const float NO_RESPONSE = 1e30;

// At a texel of the atlas, for its octave's filter of that number, from 0 to 3.
float hessianAt(ivec2 texel, int filterNumber) {
  int octave = octaveAt(texel), spacing = 2 << octave;
  ivec2 p = siteAt(texel, octave) * spacing;
  int lobe = (filterNumber + 1) * spacing + 1, inner = lobe / 2, outer = inner + lobe, side = lobe - 1;
  float value = NO_RESPONSE;
  if (all(greaterThanEqual(p, ivec2(outer))) && all(lessThan(p + outer, frameSize))) {
    float xx = box(p, -outer, -side, outer + 1, lobe) - 3 * box(p, -inner, -side, inner + 1, lobe);
    float yy = box(p, -side, -outer, lobe, outer + 1) - 3 * box(p, -side, -inner, lobe, inner + 1);
    float xy = box(p, -lobe, -lobe, 0, 0) + box(p, 1, 1, lobe + 1, lobe + 1) - box(p, 1, -lobe, lobe + 1, 0) -
               box(p, -lobe, 1, 0, lobe + 1);
    float area = 9 * lobe * lobe;
    value = (xx * yy - 0.81 * xy * xy) / (area * area);
  }
  return value;
}
