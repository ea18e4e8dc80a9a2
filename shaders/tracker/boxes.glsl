// Sums from the integral image, whose texel (x, y) holds all pixels above and left of that corner. They wrap around at
// 2^32, which leaves every difference exact.

uniform usampler2D integral;
uniform ivec2 frameSize;

uint corner(ivec2 p, int x, int y) { return texelFetch(integral, p + ivec2(x, y), 0).r; }

// From (left, top) up to (right, bottom), counted from p.
int box(ivec2 p, int left, int top, int right, int bottom) {
  return int(corner(p, right, bottom) - corner(p, left, bottom) - corner(p, right, top) + corner(p, left, top));
}
