// The Hessian's determinant by box filters of three lobes.

#include "atlas.glsl"
#include "integral.glsl"

// The response where a filter leaves the frame. Nothing beside it is a maximum.
const float NO_RESPONSE = 1e30;

// The far corner of the pixel that lies that far from p, towards a quadrant.
int outwards(ivec2 p, ivec2 quadrant, int x, int y) {
  return int(corner(p + max(quadrant, 0), quadrant.x * x, quadrant.y * y));
}

// At a texel of the atlas, for its octave's filter of that number, from 0 to 3. It is meaningless unless `wanted`.
// llvmpipe runs all of an `if` that no lane takes, but leaves such a loop after one round.
float hessianAt(ivec2 texel, int filterNumber, bool wanted) {
  int octave = octaveAt(texel), spacing = 2 << octave;
  ivec2 p = positionAt(texel, octave) * spacing;
  int lobe = (filterNumber + 1) * spacing + 1, inner = lobe / 2, outer = inner + lobe, side = lobe - 1;
  bool fits = all(greaterThanEqual(p, ivec2(outer))) && all(lessThan(p + outer, frameSize));
  if (!fits) p = ivec2(0), outer = inner = side = lobe = 0;  // Keeps every fetch inside the texture.
  int xx = 0, yy = 0, xy = 0;
  for (int i = 0; i < (wanted ? 4 : 0); ++i) {
    ivec2 q = ivec2(i & 1, i >> 1) * 2 - 1;
    xx += q.x * q.y * (outwards(p, q, outer, side) - 3 * outwards(p, q, inner, side));
    yy += q.x * q.y * (outwards(p, q, side, outer) - 3 * outwards(p, q, side, inner));
    xy += outwards(p, q, lobe, lobe) - outwards(p, q, 0, lobe) - outwards(p, q, lobe, 0) + outwards(p, q, 0, 0);
  }
  float area = 9 * lobe * lobe;
  return fits ? (float(xx) * float(yy) - 0.81 * float(xy) * float(xy)) / (area * area) : NO_RESPONSE;
}
