// The Hessian's determinant by box filters of three lobes, for four sizes of lobe.

#include "atlas.glsl"
#include "boxes.glsl"

float response(ivec2 p, int lobe) {
  int inner = lobe / 2, outer = inner + lobe, side = lobe - 1;
  bool fits = all(greaterThanEqual(p, ivec2(outer))) && all(lessThan(p + outer, frameSize));
  float value = NO_RESPONSE;
  if (fits) {
    float xx = box(p, -outer, -side, outer + 1, lobe) - 3 * box(p, -inner, -side, inner + 1, lobe);
    float yy = box(p, -side, -outer, lobe, outer + 1) - 3 * box(p, -side, -inner, lobe, inner + 1);
    float xy = box(p, -lobe, -lobe, 0, 0) + box(p, 1, 1, lobe + 1, lobe + 1) - box(p, 1, -lobe, lobe + 1, 0) -
               box(p, -lobe, 1, 0, lobe + 1);
    float area = 9 * lobe * lobe;
    value = (xx * yy - 0.81 * xy * xy) / (area * area);
  }
  return value;
}

vec4 pass(ivec2 texel) {
  int octave = octaveAt(texel), spacing = 2 << octave;
  ivec2 p = siteAt(texel, octave) * spacing;
  return vec4(response(p, spacing + 1), response(p, 2 * spacing + 1), response(p, 3 * spacing + 1),
              response(p, 4 * spacing + 1));
}
