// The response where it beats its 26 neighbours in place and scale, and then it is listed too. Only an octave's two
// middle filters have such neighbours, and only the stronger of them can win.

#include "atlas.glsl"
#include "engine/append.glsl"

uniform sampler2D hessians;
uniform float threshold;

float mostOf(vec3 v) { return max(v.x, max(v.y, v.z)); }

vec4 pass(ivec2 p) {
  vec4 own = texelFetch(hessians, p, 0);
  bool upper = own.z > own.y;
  vec3 scales = upper ? own.yzw : own.xyz;
  // Filters fit only inside an octave's outermost sites, so these neighbours are all its own.
  bool best = scales.y > threshold && scales.y > scales.x && scales.y >= scales.z && scales.y < NO_RESPONSE;
  if (best) {
    for (int i = 0; i < 9; ++i) {
      vec4 other = texelFetch(hessians, p + ivec2(i % 3 - 1, i / 3 - 1), 0);
      float most = mostOf(upper ? other.yzw : other.xyz);
      best = best && (i < 4 ? scales.y > most : scales.y >= most);  // The earlier of two equals wins.
    }
  }
  if (best) append(uint(p.y) << 16 | uint(p.x) << 1 | uint(upper), floatBitsToUint(scales.y));
  return vec4(best ? scales.y : 0.0);
}
