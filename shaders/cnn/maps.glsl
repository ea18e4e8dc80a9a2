// A layer's texture, for those who ask for it. Its groups of channels lie one below the other, and in a layered texture
// the four layers are the corners of each 2x2 values. It expects no macros.

#include "pairs.glsl"

uniform int rows;

uvec4 wordsAt(ivec2 p) { return inPairs(tensor0Group(0, p.y / rows, ivec2(p.x, p.y % rows))); }

#if LAYERED
void pass(ivec2 p, out uvec4 value[LAYERS]) { EACH_LAYER(corner, value[corner] = wordsAt(2 * p + ivec2(corner & 1, corner >> 1))) }
#else
uvec4 pass(ivec2 p) { return wordsAt(p); }
#endif
