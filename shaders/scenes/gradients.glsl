// For square images one below the other: four times each gradient's magnitude, above five bits of its orientation.
// Both are exact, so that every device gives the same descriptors.
// Macros: SIDE.

uniform sampler2D frame;

int pixel(ivec2 p, int x, int y) {
  int top = p.y / SIDE * SIDE;
  return int(texelFetch(frame, clamp(p + ivec2(x, y), ivec2(0, top), ivec2(0, top) + SIDE - 1), 0).r * 255.0 + 0.5);
}

int magnitudeOf(ivec2 d) {
  int square = 16 * (d.x * d.x + d.y * d.y), root = int(sqrt(float(square)));
  return root + int(square > root * (root + 1));  // Rounds, also if the root came out just short of a whole number.
}

// One of 32, with 0 centred on +x and 8 on +y. The bounds are the tangents of 5.625 degrees and its odd multiples.
int orientationOf(ivec2 d) {
  ivec2 size = abs(d);
  int major = max(size.x, size.y), minor = min(size.x, size.y);
  ivec4 past = ivec4(greaterThan(ivec4(minor << 20), major * ivec4(103276, 318082, 560476, 860544)));
  int bin = past.x + past.y + past.z + past.w;
  if (size.y > size.x) bin = 8 - bin;
  if (d.x < 0) bin = 16 - bin;
  return (d.y < 0 ? 32 - bin : bin) & 31;
}

uvec4 pass(ivec2 p) {
  ivec2 d = ivec2(pixel(p, 1, 0) - pixel(p, -1, 0), pixel(p, 0, 1) - pixel(p, 0, -1));
  return uvec4((magnitudeOf(d) << 5) | orientationOf(d));
}
