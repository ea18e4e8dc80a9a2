//!version 1
#version 450
//!! Every directive, format, function and built-in name of version 1.
//!param float gain = 1.5 from 0 to 10  // How much brighter
//!param int steps = 2 from 1 to 8
//!PARAM bool invert = false
//!lookup palette = palette.png

#include "common.glsl"

//!pass result  // It stands before the passes that it needs.
//!input smoothed, reflected, replicated
//!input zeroed, coloured, history
vec4 pass(ivec2 p) {
  float edges = read(reflected, p).r + read(replicated, p).r + read(zeroed, p).r;
  return vec4(read(smoothed, p).r, edges, read(coloured, p).g, read(history, p).r);
}

//!pass grey
//!input frame
//!format r32f
vec4 pass(ivec2 p) { return vec4(gain * (invert ? 1.0 - greyOf(frame, p) : greyOf(frame, p))); }

//!pass smoothed
//!repeat steps + 1 from grey
vec4 pass(ivec2 p) {
  return (read(smoothed, p - 1) + read(smoothed, p + 1)) / 2.0 + float(iteration) / float(iterationCount);
}

//!pass history
//!input grey, previous.history, previous.frame
//!format rg32f
vec4 pass(ivec2 p) {
  return vec4(read(previous.history, p).r + read(grey, p).r, read(previous.frame, p).b + float(frameIndex), 0, 0);
}

//!pass coloured
//!input grey, palette
vec4 pass(ivec2 p) { return bilinear(palette, vec2(0.5 + read(grey, p).r * float(palette.size.x - 1), 0.5)); }

//!pass taps
//!format r32f
//!size 3, 1
vec4 pass(ivec2 p) { return vec4(float(p.x + 1) / float(2 * targetSize.x)); }

//!convolve reflected
//!input grey
//!kernel taps

//!convolve replicated
//!input grey
//!kernel taps
//!border replicate

//!convolve zeroed
//!input grey
//!kernel palette
//!border zero

//!pyramid level
//!input frame
//!levels 2
//!ratio 1.5

//!pass byte1
//!input frame
//!format r8
//!size max(frame / 2, 1)
vec4 pass(ivec2 p) { return read(frame, 2 * p); }

//!pass byte4
//!input frame
//!format rgba8
//!size min(floor(sqrt(frame.width)), 9) * 2 - 1, ceil(log2(frame.height)) + round(pow(1.2, (1 + 1)))
vec4 pass(ivec2 p) { return read(frame, p); }

//!pass short1
//!format r16ui
uvec4 pass(ivec2 p) { return uvec4(60000 + p.x); }

//!pass word1
//!input short1
//!format r32ui
uvec4 pass(ivec2 p) { return uvec4(4000000000u + firstOf(short1, p)); }

//!pass word2
//!format rg32ui
uvec4 pass(ivec2 p) { return uvec4(p, 0, 0); }

//!pass signed4
//!format rgba32i
ivec4 pass(ivec2 p) { return ivec4(-p, p); }

//!pass word4
//!input signed4
//!format rgba32ui
uvec4 pass(ivec2 p) { return uvec4(p, lastOf(signed4, p), 7); }
