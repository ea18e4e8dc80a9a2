// For each listed peak: its x, y and scale between the sites, and its dominant orientation in radians.

#include "atlas.glsl"
#include "boxes.glsl"

uniform sampler2D hessians;
uniform usampler2D peakList;
uniform int count;

vec3 scalesAt(ivec2 texel, bool upper) {
  vec4 responses = texelFetch(hessians, texel, 0);
  return upper ? responses.yzw : responses.xyz;
}

// The summit of the quadratic through the peak's neighbours, in sites and filters. Where that is far off, the fit is
// poor, and each axis has its own parabola.
vec3 summit(ivec2 texel, bool upper) {
  vec3 own = scalesAt(texel, upper);
  vec3 left = scalesAt(texel - ivec2(1, 0), upper), right = scalesAt(texel + ivec2(1, 0), upper);
  vec3 above = scalesAt(texel - ivec2(0, 1), upper), below = scalesAt(texel + ivec2(0, 1), upper);
  vec3 slope = 0.5 * vec3(right.y - left.y, below.y - above.y, own.z - own.x);
  vec3 bend = vec3(left.y, above.y, own.x) - own.y + (vec3(right.y, below.y, own.z) - own.y);
  float xy = 0.25 * (scalesAt(texel + 1, upper).y + scalesAt(texel - 1, upper).y -
                     scalesAt(texel + ivec2(1, -1), upper).y - scalesAt(texel + ivec2(-1, 1), upper).y);
  float xs = 0.25 * (right.z - left.z - right.x + left.x), ys = 0.25 * (below.z - above.z - below.x + above.x);
  mat3 bends = mat3(bend.x, xy, xs, xy, bend.y, ys, xs, ys, bend.z);
  vec3 joint = determinant(bends) < 0.0 ? -(inverse(bends) * slope) : vec3(1);
  return all(lessThan(abs(joint), vec3(0.8))) ? joint : -slope / bend;
}

// Right minus left, and bottom minus top, of a square about the pixel corner nearest to the place.
vec2 haar(vec2 place, int reach) {
  ivec2 p = clamp(ivec2(floor(place + 1.0)), ivec2(reach), frameSize - reach);
  uint topLeft = corner(p, -reach, -reach), topRight = corner(p, reach, -reach);
  uint bottomLeft = corner(p, -reach, reach), bottomRight = corner(p, reach, reach);
  return vec2(int(bottomRight - topRight + bottomLeft - topLeft - 2u * (corner(p, 0, reach) - corner(p, 0, -reach))),
              int(bottomRight - bottomLeft + topRight - topLeft - 2u * (corner(p, reach, 0) - corner(p, -reach, 0))));
}

// How much a response counts in a window: fully along its middle, and not at all from 45 degrees off.
float share(vec2 direction, int window) {
  float angle = radians(360.0 / WINDOWS) * window;
  return max(dot(direction, vec2(cos(angle), sin(angle))) - sqrt(0.5), 0.0);
}

// The direction of the longest sum of the responses in one window, within six scales of the place.
float orientation(vec2 place, float scale) {
  vec2 sums[WINDOWS];
  EACH_WINDOW(window, sums[window] = vec2(0))
  int reach = int(2.0 * scale + 0.5);
  for (int i = 0; i < 121; ++i) {
    vec2 offset = vec2(i % 11 - 5, i / 11 - 5);
    float squared = dot(offset, offset);
    if (squared < 36.0) {
      vec2 response = haar(place + scale * offset, reach);
      vec2 direction = response * inversesqrt(max(dot(response, response), 1.0));
      response *= exp(squared / -12.5);
      EACH_WINDOW(window, sums[window] += share(direction, window) * response)
    }
  }
  vec2 best = vec2(1e-6, 0);
  EACH_WINDOW(window, if (dot(sums[window], sums[window]) > dot(best, best)) best = sums[window])
  return atan(best.y, best.x);
}

vec4 pass(ivec2 p) {
  vec4 keypoint = vec4(0);
  if (p.y * targetSize.x + p.x < count) {
    int key = int(texelFetch(peakList, p, 0).r);
    ivec2 texel = ivec2(key >> 1 & 32767, key >> 16);
    int upper = key & 1, octave = octaveAt(texel), spacing = 2 << octave;
    vec3 offset = summit(texel, upper != 0);
    vec2 place = (siteAt(texel, octave) + offset.xy) * spacing;
    float scale = 0.4 * ((2 + upper + offset.z) * spacing + 1);  // A lobe of 3 pixels stands for a scale of 1.2.
    keypoint = vec4(place, scale, orientation(place, scale));
  }
  return keypoint;
}
