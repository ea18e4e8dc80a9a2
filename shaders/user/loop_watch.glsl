// Follows a user's pass in software. llvmpipe gives all of a texel's loops 65,535 turns together, and then ends each
// after its first, without a word. So a loop that comes last tells whether any was cut short.

layout(std430) restrict writeonly buffer FragsightLoops { uint fragsightCutShort; };
uniform int fragsightTurns;  // No constant, or the loop would be unrolled.

TEXEL fragsightWatchedPass(ivec2 p) {
  TEXEL value = pass(p);
  int turns = 0;
  while (turns < fragsightTurns) ++turns;
  if (turns == 1) fragsightCutShort = 1u;
  return value;
}

#define pass fragsightWatchedPass
