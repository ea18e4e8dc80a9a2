// What a running sum along one axis adds up: the frame's pixels, or integers.
// Macros: FROM_FRAME.

uniform ivec2 axis;

#if FROM_FRAME
uniform sampler2D terms;
uint term(ivec2 p) { return uint(int(texelFetch(terms, p, 0).r * 255.0 + 0.5)); }
#else
uniform usampler2D terms;
uint term(ivec2 p) { return texelFetch(terms, p, 0).r; }
#endif
