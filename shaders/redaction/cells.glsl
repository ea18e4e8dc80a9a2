// The mean colours of each region's cells, in a row for each region. A region is its two corners.
// Macros: CELLS along each side, and MAX_REGIONS.

uniform sampler2D picture;
uniform ivec4 regions[MAX_REGIONS];

vec4 pass(ivec2 p) {
  const int kTaps = 16;
  ivec4 region = regions[p.y];
  vec2 cell = vec2(p.x % CELLS, p.x / CELLS);
  vec4 sum = vec4(0);
  for (int i = 0; i < kTaps * kTaps; ++i) {
    vec2 share = (cell + (vec2(i % kTaps, i / kTaps) + 0.5) / float(kTaps)) / float(CELLS);
    sum += texelFetch(picture, region.xy + ivec2(share * vec2(region.zw - region.xy)), 0);
  }
  return sum / float(kTaps * kTaps);
}
