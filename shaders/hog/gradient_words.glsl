// How the texture "gradients" holds a pixel. One word has 16 bits of position under 16 of the magnitude's root,
// which keeps the faint gradients of flat regions accurate.
// With NORM_PER_CELL, STRIP_LAYERS further on, another has the bytes red, green, blue and pattern.
// Macros: BINS, GAMMA and STRIDE_X; and those of voting.glsl.

#include "voting.glsl"

const int STRIP_LAYERS = (STRIDE_X + 3) / 4;
const int POSITION_BITS = 16;
const float POSITION_SCALE = (1 << POSITION_BITS) / (BINS + 1);  // Whole, so that a bin's centre is exact.
const float MAX_MAGNITUDE = (bool(GAMMA) ? sqrt(255.0) : 255.0) * sqrt(2.0);
const float ROOT_SCALE = ((1 << (32 - POSITION_BITS)) - 1) / sqrt(MAX_MAGNITUDE);

uint packGradient(vec2 gradient) {
  int root = int(sqrt(length(gradient)) * ROOT_SCALE + 0.5);
  return (uint(root) << POSITION_BITS) | uint(int(binPosition(gradient) * POSITION_SCALE + 0.5));
}

uint packCues(uvec3 colour, int pattern) {
  return colour.r | (colour.g << 8) | (colour.b << 16) | (uint(pattern) << 24);
}

Voter unpackVoter(uint gradient, uint cues) {
  float root = int(gradient >> POSITION_BITS);
  return Voter(root * root * (1.0 / (ROOT_SCALE * ROOT_SCALE)),
               int(gradient & ((1u << POSITION_BITS) - 1u)) * (1.0 / POSITION_SCALE), int(cues >> 24),
               ivec3(uvec3(cues, cues >> 8, cues >> 16) & 255u));
}
