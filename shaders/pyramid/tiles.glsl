// The table of an atlas page's tiles, a row each, from which the GPU makes the larger tables.

uniform isampler2D tiles;

ivec4 tileField(int index, int field) { return texelFetch(tiles, ivec2(field, index), 0); }

ivec2 tileOrigin(int index) { return tileField(index, 0).xy; }
int octaveStart(int index) { return tileField(index, 0).z; }
int octavePitch(int index) { return tileField(index, 0).w; }
ivec2 tileSize(int index) { return tileField(index, 1).xy; }
ivec2 octaveSize(int index) { return tileField(index, 1).zw; }
ivec2 cornerInLevel(int index) { return tileField(index, 2).xy; }
ivec2 levelSize(int index) { return tileField(index, 2).zw; }
// The bits of two doubles: the octave's pixels to one of the level's, across and down.
uvec4 stepBits(int index) { return uvec4(tileField(index, 3)); }
