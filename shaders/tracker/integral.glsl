// The integral image, whose texel (x, y) is the sum of all pixels above and left of that corner. Sums wrap around at
// 2^32, which leaves every difference exact.

uniform usampler2D integral;
uniform ivec2 frameSize;

uint corner(ivec2 p, int x, int y) { return texelFetch(integral, p + ivec2(x, y), 0).r; }
