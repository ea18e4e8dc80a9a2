// Lists the responses that beat all around them in both middle filters, and the next outer filter's at their own
// grid position. Gives that last, which the keypoint's scale needs.

#include "engine/append.glsl"
#include "hessian.glsl"

uniform sampler2D hessians;
uniform float threshold;

vec4 pass(ivec2 p) {
  vec2 own = texelFetch(hessians, p, 0).rg;
  int upper = int(own.y > own.x);
  float response = max(own.x, own.y);
  // Filters fit only inside an octave's outermost grid positions, so these neighbours are all its own.
  bool best = response > threshold && response < NO_RESPONSE;
  for (int i = 0; i < (best ? 9 : 0); ++i) {
    vec2 other = texelFetch(hessians, p + ivec2(i % 3 - 1, i / 3 - 1), 0).rg;
    float most = max(other.x, other.y);
    best = i < 4 ? response > most : response >= most;  // The earlier of two equals wins.
  }
  float outer = hessianAt(p, 3 * upper, best);
  best = best && response > outer;
  if (best) append((uint(p.y) << 16) | uint(p.x), floatBitsToUint(response));
  return vec4(best ? vec2(response, outer) : vec2(0), 0, 0);
}
