// The shader's side of Canvas: which part of which image lies at a texel.

#include "common/corners.glsl"

uniform usampler2D indexMap;  // For each 8x8 texels, the index of their tile plus one, or 0 in a gap.
uniform isampler2D tiles;     // A row for each tile.

int tileAt(ivec2 p) { return int(texelFetch(indexMap, p >> 3, 0).r) - 1; }

// Texels of the image whose neighbourhood is whole; and those of them that this tile answers for.
ivec4 validCorners(int tileIndex) { return texelFetch(tiles, ivec2(0, tileIndex), 0); }
ivec4 reportedCorners(int tileIndex) { return texelFetch(tiles, ivec2(1, tileIndex), 0); }

struct Placement {
  ivec2 origin;  // The texel of the reduced image's first pixel.
  ivec2 size;    // Of the image before it was reduced.
  int reduction;
  int firstPixel;  // The sum of the areas of the images before it.
};

Placement placementOf(int tileIndex) {
  ivec4 a = texelFetch(tiles, ivec2(2, tileIndex), 0), b = texelFetch(tiles, ivec2(3, tileIndex), 0);
  return Placement(a.xy, a.zw, b.x, b.y);
}

ivec2 reducedSize(Placement image) { return (image.size + image.reduction - 1) / image.reduction; }
