// Enlarges a grey picture linearly, in the fixed point of cv::INTER_LINEAR_EXACT.

uniform sampler2D source;
uniform ivec2 sourceSize;
uniform usampler2D places;  // Row 0 has each column's place in the source, in 256ths of a pixel, and row 1 each row's.

int level(ivec2 p) { return int(texelFetch(source, min(p, sourceSize - 1), 0).r * 255.0 + 0.5); }

vec4 pass(ivec2 p) {
  ivec2 place = ivec2(texelFetch(places, ivec2(p.x, 0), 0).r, texelFetch(places, ivec2(p.y, 1), 0).r);
  ivec2 corner = place / 256, part = place % 256;
  int upper = (256 - part.x) * level(corner) + part.x * level(corner + ivec2(1, 0));
  int lower = (256 - part.x) * level(corner + ivec2(0, 1)) + part.x * level(corner + 1);
  return vec4(float(((256 - part.y) * upper + part.y * lower + 32768) >> 16) / 255.0);
}
