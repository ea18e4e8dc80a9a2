// A colour's BT.601 grey as a whole number from 0 to 255, so that every device finds the same.
int greyLevel(vec4 colour) {
  ivec3 rgb = ivec3(round(255.0 * colour.rgb));
  return (299 * rgb.r + 587 * rgb.g + 114 * rgb.b + 500) / 1000;
}
