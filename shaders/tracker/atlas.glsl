// Where the octaves lie in the texture "hessians": the first on the left, the others below one another beside it.
// An octave's sites are 2 << octave pixels apart, and each has four filters.

uniform ivec4 octaveTops;
uniform int firstOctaveWidth;

// The response where a filter leaves the frame. Nothing beside it is a maximum.
const float NO_RESPONSE = 1e30;

int octaveAt(ivec2 texel) {
  return texel.x < firstOctaveWidth ? 0 : 1 + int(texel.y >= octaveTops.z) + int(texel.y >= octaveTops.w);
}

ivec2 siteAt(ivec2 texel, int octave) { return octave == 0 ? texel : texel - ivec2(firstOctaveWidth, octaveTops[octave]); }
