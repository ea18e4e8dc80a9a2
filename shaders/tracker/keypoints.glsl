// For each listed peak: its x, y and scale between the grid positions, and its dominant orientation in radians.
// Macros: WINDOWS and EACH_WINDOW.

#include "atlas.glsl"
#include "integral.glsl"

uniform sampler2D hessians;
uniform sampler2D peaks;
layout(std430) restrict readonly buffer ListCounter { uint listLength; };
layout(std430) restrict readonly buffer ListEntries { uvec2 listEntries[]; };

float responseAt(ivec2 texel, int x, int y, bool upper) {
  vec2 responses = texelFetch(hessians, texel + ivec2(x, y), 0).rg;
  return upper ? responses.y : responses.x;
}

// The summit of the quadratic through the peak's neighbours, in steps of the grid.
// On a ridge that fit is poor, so it is reined in.
vec2 summit(ivec2 texel, bool upper) {
  float own = responseAt(texel, 0, 0, upper);
  vec2 before = vec2(responseAt(texel, -1, 0, upper), responseAt(texel, 0, -1, upper));
  vec2 after = vec2(responseAt(texel, 1, 0, upper), responseAt(texel, 0, 1, upper));
  vec2 slope = 0.5 * (after - before), bend = (before - own) + (after - own);
  float twist = 0.25 * (responseAt(texel, 1, 1, upper) + responseAt(texel, -1, -1, upper) -
                        responseAt(texel, 1, -1, upper) - responseAt(texel, -1, 1, upper));
  float most = 0.7 * sqrt(bend.x * bend.y);
  twist = clamp(twist, -most, most);
  return clamp((twist * slope.yx - bend.yx * slope) / (bend.x * bend.y - twist * twist), -1.0, 1.0);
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
// Their squares are four scales wide, so samples one and a half apart miss nothing.
float orientation(vec2 place, float scale) {
  vec2 sums[WINDOWS];
  EACH_WINDOW(window, sums[window] = vec2(0))
  int reach = int(2.0 * scale + 0.5);
  for (int i = 0; i < 49; ++i) {
    vec2 offset = 1.5 * vec2(i % 7 - 3, i / 7 - 3), response = haar(place + scale * offset, reach);
    vec2 direction = response * inversesqrt(max(dot(response, response), 1.0));
    response *= max(exp(dot(offset, offset) / -12.5) - 0.06, 0.0);
    EACH_WINDOW(window, sums[window] += share(direction, window) * response)
  }
  vec2 best = vec2(1e-6, 0);
  EACH_WINDOW(window, if (dot(sums[window], sums[window]) > dot(best, best)) best = sums[window])
  return atan(best.y, best.x);
}

vec4 pass(ivec2 p) {
  vec4 keypoint = vec4(0);
  int slot = p.y * targetSize.x + p.x, count = min(int(listLength), listEntries.length());
  if (slot < count) {
    int key = int(listEntries[slot].x);
    ivec2 texel = ivec2(key & 65535, key >> 16);
    int octave = octaveAt(texel), spacing = 2 << octave;
    vec2 middle = texelFetch(hessians, texel, 0).rg;
    float outer = texelFetch(peaks, texel, 0).g;
    bool upper = middle.y > middle.x;
    vec3 filters = upper ? vec3(middle, outer) : vec3(outer, middle);
    float between = 0.5 * (filters.x - filters.z) / ((filters.x - filters.y) + (filters.z - filters.y));
    vec2 place = (positionAt(texel, octave) + summit(texel, upper)) * spacing;
    float scale = 0.4 * ((2 + int(upper) + between) * spacing + 1);  // A lobe of 3 pixels stands for a scale of 1.2.
    keypoint = vec4(place, scale, orientation(place, scale));
  }
  return keypoint;
}
