// The picture, with each region painted from its cells alone. Of two regions, the later lies on top.
// Macros: CELLS, MAX_REGIONS and STYLE, which is a `RedactionStyle`.

uniform sampler2D picture;
uniform ivec4 regions[MAX_REGIONS];
uniform int count;
#if STYLE != 2
uniform sampler2D cells;

vec4 cellOf(int region, ivec2 cell) {
  cell = clamp(cell, 0, CELLS - 1);
  return texelFetch(cells, ivec2(cell.y * CELLS + cell.x, region), 0);
}
#endif

// `place` runs from 0 to 1 across the region.
vec4 painted(int region, vec2 place) {
#if STYLE == 0
  vec2 between = place * float(CELLS) - 0.5;
  ivec2 first = ivec2(floor(between));
  vec2 share = smoothstep(0.0, 1.0, between - vec2(first));
  return mix(mix(cellOf(region, first), cellOf(region, first + ivec2(1, 0)), share.x),
             mix(cellOf(region, first + ivec2(0, 1)), cellOf(region, first + 1), share.x), share.y);
#elif STYLE == 1
  return cellOf(region, ivec2(place * float(CELLS)));
#else
  return vec4(128, 128, 128, 255) / 255.0;
#endif
}

vec4 pass(ivec2 p) {
  int top = -1;
  for (int i = 0; i < count; ++i) {
    if (all(greaterThanEqual(p, regions[i].xy)) && all(lessThan(p, regions[i].zw))) top = i;
  }
  if (top < 0) return texelFetch(picture, p, 0);
  ivec4 region = regions[top];
  // Rounded here, since a framebuffer and an image may round differently.
  return floor(255.0 * painted(top, (vec2(p - region.xy) + 0.5) / vec2(region.zw - region.xy)) + 0.501) / 255.0;
}
