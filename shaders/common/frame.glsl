// The shader's side of FramePass. With FOLDED, the texture holds pixels in order, in rows of its own length.
// Macros: FOLDED.

uniform sampler2D frame;
uniform int storedWidth;
uniform bool bottomUp;

// Pixel p of the picture whose pixels start at index `first`.
vec4 storedPixel(ivec2 p, ivec2 size, int first) {
  if (bottomUp) p.y = size.y - 1 - p.y;
#if FOLDED
  int index = first + p.y * size.x + p.x;
  p = ivec2(index % storedWidth, index / storedWidth);
#endif
  return texelFetch(frame, p, 0);
}
