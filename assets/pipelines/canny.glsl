//!version 1
// Canny's edge detector. It works in whole numbers, so no edge hinges on a device's rounding.

//!param int low = 40 from 0 to 1500     // A weaker gradient is never an edge
//!param int high = 120 from 0 to 1500   // A stronger one always is
//!param int reach = 64 from 1 to 4096   // How many pixels a weak edge is followed from a strong one

#include "grey.glsl"

//!pass grey
//!input frame
//!format r8
vec4 pass(ivec2 p) { return vec4(greyLevel(read(frame, p)) / 255.0); }

//!pass smoothed
//!input grey
//!format r8
const int binomial[5] = int[](1, 4, 6, 4, 1);

vec4 pass(ivec2 p) {
  int sum = 128;
  for (int y = 0; y < 5; ++y) {
    for (int x = 0; x < 5; ++x) sum += binomial[x] * binomial[y] * int(round(255.0 * read(grey, p + ivec2(x, y) - 2).r));
  }
  return vec4((sum / 256) / 255.0);
}

//!pass gradient  // Sobel's
//!input smoothed
//!format rg32f
vec4 pass(ivec2 p) {
  vec2 sum = vec2(0);
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      sum += vec2(x * (2 - abs(y)), y * (2 - abs(x))) * round(255.0 * read(smoothed, p + ivec2(x, y)).r);
    }
  }
  return vec4(sum, 0, 0);
}

//!pass ridges  // 1 on a strong ridge of the gradient's length, 0.2 on a weak one
//!input gradient
//!format r8
int squaredLength(ivec2 p) {
  if (p != clamp(p, ivec2(0), gradient.size - 1)) return 0;
  ivec2 g = ivec2(read(gradient, p).xy);
  return g.x * g.x + g.y * g.y;
}

vec4 pass(ivec2 p) {
  ivec2 g = ivec2(read(gradient, p).xy);
  int sum = abs(g.x) + abs(g.y);
  // Within 22.5 degrees of an axis, the sum is under the square root of 2 times the part along it.
  bool level = sum * sum < 2 * g.x * g.x, upright = sum * sum < 2 * g.y * g.y;
  ivec2 across = level ? ivec2(1, 0) : upright ? ivec2(0, 1) : ivec2(sign(g.x * g.y), 1);
  int here = squaredLength(p), before = squaredLength(p - across), after = squaredLength(p + across);
  bool ridge = here > before && (level || upright ? here >= after : here > after);
  return vec4(!ridge || here <= low * low ? 0.0 : here > high * high ? 1.0 : 0.2);
}

//!pass linked  // Hysteresis: each time, weak pixels beside strong ones become strong
//!repeat reach from ridges
vec4 pass(ivec2 p) {
  float own = read(linked, p).r, strongest = 0.0;
  if (own == 0.0) return vec4(0);
  for (int i = 0; i < 9; ++i) strongest = max(strongest, read(linked, p + ivec2(i % 3, i / 3) - 1).r);
  return vec4(strongest);
}

//!pass edges
//!input linked
//!format r8
vec4 pass(ivec2 p) { return vec4(step(0.5, read(linked, p).r)); }
