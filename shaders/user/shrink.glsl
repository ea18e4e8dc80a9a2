// A level of a float pyramid. Each texel is the mean of the area that it covers in the level before.

uniform sampler2D finer;
uniform ivec2 finerSize;

vec4 pass(ivec2 p) {
  // In these units both levels' texels have whole sides, so the weights are exact.
  ivec2 from = p * finerSize, to = from + finerSize;
  vec4 sum = vec4(0);
  for (int y = from.y / targetSize.y; y * targetSize.y < to.y; ++y) {
    for (int x = from.x / targetSize.x; x * targetSize.x < to.x; ++x) {
      ivec2 corner = ivec2(x, y) * targetSize;
      vec2 share = vec2(min(corner + targetSize, to) - max(corner, from)) / vec2(finerSize);
      sum += share.x * share.y * texelFetch(finer, ivec2(x, y), 0);
    }
  }
  return sum;
}
