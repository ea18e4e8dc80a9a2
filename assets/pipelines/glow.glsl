//!version 1
// Bright parts spill into discs, as through a lens out of focus. It shows the built-in pyramid and convolution.

//!param float radius = 8 from 1 to 500   // In pixels of the half-size picture
//!param float strength = 1.5 from 0 to 10

//!pyramid level
//!input frame
//!levels 2

//!pass highlights
//!input level1
vec4 pass(ivec2 p) { return max(read(level1, p) - 0.6, 0.0); }

//!pass disc
//!format r32f
//!size 2 * ceil(radius) + 1
vec4 pass(ivec2 p) {
  float covered = clamp(radius + 0.5 - length(vec2(p - targetSize / 2)), 0.0, 1.0);
  return vec4(covered / (3.14159265 * radius * radius));
}

//!convolve spilt
//!input highlights
//!kernel disc

//!pass glowing
//!input frame, spilt
vec4 pass(ivec2 p) {
  vec2 position = (vec2(p) + 0.5) * vec2(spilt.size) / vec2(targetSize);
  return vec4(read(frame, p).rgb + strength * bilinear(spilt, position).rgb, 1);
}
