// A convolution's input, as its taps see it.
// Macros: INPUT_SIZE and ZERO_PADDED.

Group tapAt(int image, int group, ivec2 p) {
  ivec2 inside = clamp(p, ivec2(0), INPUT_SIZE - 1);
  Group value = inputAt(image, group, inside);
  return ZERO_PADDED != 0 ? keptIf(p == inside, value) : value;
}
