// The table of a sheet's patches, a row each, from which the GPU makes the larger tables.

uniform isampler2D patches;

ivec4 patchField(int index, int field) { return texelFetch(patches, ivec2(field, index), 0); }

ivec2 patchOrigin(int index) { return patchField(index, 0).xy; }
int octaveStart(int index) { return patchField(index, 0).z; }
int octavePitch(int index) { return patchField(index, 0).w; }
ivec2 patchSize(int index) { return patchField(index, 1).xy; }
ivec2 octaveSize(int index) { return patchField(index, 1).zw; }
ivec2 cornerInLevel(int index) { return patchField(index, 2).xy; }
ivec2 levelSize(int index) { return patchField(index, 2).zw; }
// The bits of two doubles: the octave's pixels to one of the level's, across and down.
uvec4 stepBits(int index) { return uvec4(patchField(index, 3)); }
