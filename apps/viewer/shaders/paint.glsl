// The window's pixels, bottom row first.
//
// Macros, beside those of values.glsl:
//   MODE    COLOURS, STROKES, or another value for one plane through the colour map.
//   SMOOTH  Whether enlarged pixels blend.

#include "values.glsl"

uniform sampler2D colourMap;
uniform float left;  // This and the next are where the texture's corner is in the window.
uniform float top;
uniform float zoom;
uniform float low;
uniform float high;
uniform float firstAngle;  // With strokes, the direction of the first bin's gradients, and the step to the next.
uniform float binAngle;

const vec3 BACKDROP = vec3(0.055, 0.06, 0.07);
const vec3 NOT_A_NUMBER = vec3(1, 0, 1);

vec3 mapped(float level) { return texelFetch(colourMap, ivec2(clamp(level, 0.0, 1.0) * 255.0 + 0.5, 0), 0).rgb; }

vec3 colourAt(ivec2 p) {
  p = clamp(p, ivec2(0), size - 1);
#if MODE == COLOURS && PACKING == PLAIN
  vec3 value = vec3(fetch(p, plane / CHANNELS).rgb);
#elif MODE == COLOURS
  vec3 value = vec3(valueAt(p, 0), valueAt(p, 1), valueAt(p, 2));
#else
  vec3 value = vec3(valueAt(p, plane));
#endif
  if (any(isnan(value))) return NOT_A_NUMBER;
  value = clamp((value - low) / (high - low), 0.0, 1.0);
  return MODE == COLOURS ? value : mapped(value.x);
}

// A stroke for each bin, along the edges that it counts.
vec3 strokesAt(vec2 at) {
  vec2 offset = (fract(at) - 0.5) * zoom;
  float halfWidth = max(0.5, zoom / 28.0), strongest = 0.0;
  for (int bin = 0; bin < planes; ++bin) {
    float angle = firstAngle + bin * binAngle;
    float cover = clamp(halfWidth + 0.5 - abs(dot(offset, vec2(cos(angle), sin(angle)))), 0.0, 1.0);
    float level = clamp((valueAt(ivec2(at), bin) - low) / (high - low), 0.0, 1.0);
    strongest = max(strongest, cover * level * level);
  }
  return mapped(strongest * clamp(0.5 * zoom - length(offset) + 0.5, 0.0, 1.0));
}

vec3 interpolated(vec2 at) {
  ivec2 p = ivec2(floor(at - 0.5));
  vec2 part = fract(at - 0.5);
  return mix(mix(colourAt(p), colourAt(p + ivec2(1, 0)), part.x),
             mix(colourAt(p + ivec2(0, 1)), colourAt(p + 1), part.x), part.y);
}

vec3 averaged(vec2 at, int side) {
  vec3 sum = vec3(0);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) sum += colourAt(ivec2(at + ((vec2(x, y) + 0.5) / side - 0.5) / zoom));
  }
  return sum / (side * side);
}

vec4 pass(ivec2 p) {
  vec2 at = (vec2(p.x, targetSize.y - 1 - p.y) + 0.5 - vec2(left, top)) / zoom;
  if (any(lessThan(at, vec2(0))) || any(greaterThanEqual(at, vec2(size)))) return vec4(BACKDROP, 1);
#if MODE == STROKES
  return vec4(strokesAt(at), 1);
#elif SMOOTH
  return vec4(interpolated(at), 1);
#else
  return vec4(averaged(at, int(clamp(ceil(1.0 / zoom), 1.0, 6.0))), 1);
#endif
}
