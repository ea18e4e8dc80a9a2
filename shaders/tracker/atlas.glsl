// Where the octaves lie in the texture "hessians": the first on the left, the others below one another beside it.
// An octave's grid positions are 2 << octave pixels apart, and each has four filters.

uniform ivec4 octaveTops;
uniform int firstOctaveWidth;

int octaveAt(ivec2 texel) {
  return texel.x < firstOctaveWidth ? 0 : 1 + int(texel.y >= octaveTops.z) + int(texel.y >= octaveTops.w);
}

ivec2 positionAt(ivec2 texel, int octave) {
  return octave == 0 ? texel : texel - ivec2(firstOctaveWidth, octaveTops[octave]);
}
