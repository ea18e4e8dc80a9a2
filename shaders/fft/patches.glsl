// The shader's side of Canvas: which part of which image lies at a texel.

#include "common/corners.glsl"

uniform usampler2D owners;   // For each 8x8 texels, the index of their patch plus one, or 0 in a gap.
uniform isampler2D patches;  // A row for each patch.

int patchAt(ivec2 p) { return int(texelFetch(owners, p >> 3, 0).r) - 1; }

// Texels of the image whose neighbourhood is whole; and those of them that this patch answers for.
ivec4 validCorners(int owner) { return texelFetch(patches, ivec2(0, owner), 0); }
ivec4 reportedCorners(int owner) { return texelFetch(patches, ivec2(1, owner), 0); }

struct Placement {
  ivec2 origin;  // The texel of the reduced image's first pixel.
  ivec2 size;    // Of the image before it was reduced.
  int reduction;
  int firstPixel;  // The sum of the areas of the images before it.
};

Placement placementOf(int owner) {
  ivec4 a = texelFetch(patches, ivec2(2, owner), 0), b = texelFetch(patches, ivec2(3, owner), 0);
  return Placement(a.xy, a.zw, b.x, b.y);
}

ivec2 reducedSize(Placement image) { return (image.size + image.reduction - 1) / image.reduction; }
