// Colours are compared between an inner box, which lies within the object, and an outer one, which has a ring around.

#include "views.glsl"

// Half the side of each box, in cells.
ivec2 boxReachOf(int view) { return objectCellsOf(view) * ivec2(1, 3) / ivec2(3, 4); }

vec2 boxWeights(int offset, ivec2 reach) { return vec2(offset >= -reach.x && offset < reach.x, 1.0); }
