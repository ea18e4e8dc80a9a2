// Surrounds a user's shader in software. llvmpipe gives all of a texel's loops 65,535 turns together, and then ends
// each after its first, without a word. So a loop that comes last tells whether any was cut short.

layout(std430) restrict buffer FragsightLoops {
  uint fragsightCutShort;
  int fragsightUnfinished;
};
uniform int fragsightTurns;  // No constant, or the loop would be unrolled.

void fragsightCheckTurns() {
  int turns = 0;
  while (turns < fragsightTurns) ++turns;
  if (turns == 1) fragsightCutShort = 1u;
}

// The compiler drops all code after a loop that plainly never ends, so some texels are also counted in and out.
void fragsightCount(ivec2 p, int step) {
  if (((p.x | p.y) & 7) == 0) atomicAdd(fragsightUnfinished, step);
}

#ifdef TEXEL
TEXEL fragsightWatchedPass(ivec2 p) {
  fragsightCount(p, 1);
  TEXEL value = pass(p);
  fragsightCount(p, -1);
  fragsightCheckTurns();
  return value;
}

#define pass fragsightWatchedPass
#endif
