// For each cell of 4x4 pixels: in three layers its histogram of directions, in the fourth its mean, and in the fifth
// the histogram's energy and sum. Votes from half a cell beyond count a third as much.
// Macros: TILE_CELLS.

uniform sampler2DArray votes;

void pass(ivec2 p, out vec4 value[LAYERS]) {
  ivec2 corner = p / TILE_CELLS * (2 * TILE_CELLS);
  vec4 a = vec4(0), b = vec4(0), c = vec4(0);
  for (int y = -1; y <= 2; ++y) {
    for (int x = -1; x <= 2; ++x) {
      ivec2 q = clamp(2 * p + ivec2(x, y), corner, corner + 2 * TILE_CELLS - 1);
      float weight = (2.0 - abs(float(x) - 0.5)) * (2.0 - abs(float(y) - 0.5)) / 16.0;
      a += weight * texelFetch(votes, ivec3(q, 0), 0);
      b += weight * texelFetch(votes, ivec3(q, 1), 0);
      c += weight * texelFetch(votes, ivec3(q, 2), 0);
    }
  }
  // An outline's contrast turns round as the background changes, so each direction takes in some of its opposite.
  const float kOpposite = 0.4;
  vec4 facingA = vec4(b.zw, c.xy), facingB = vec4(c.zw, a.xy), facingC = vec4(a.zw, b.xy);
  float sum = dot(a + b + c, vec4(1));
  float mean = (1.0 + kOpposite) * sum / 12.0;
  value[0] = a + kOpposite * facingA - mean;
  value[1] = b + kOpposite * facingB - mean;
  value[2] = c + kOpposite * facingC - mean;
  value[3] = 0.25 * (texelFetch(votes, ivec3(2 * p, 3), 0) + texelFetch(votes, ivec3(2 * p + ivec2(1, 0), 3), 0) +
                     texelFetch(votes, ivec3(2 * p + ivec2(0, 1), 3), 0) + texelFetch(votes, ivec3(2 * p + 1, 3), 0));
  vec4 firstFour = a + facingA;
  vec2 lastTwo = b.xy + facingB.xy;
  value[4] = vec4(dot(firstFour, firstFour) + dot(lastTwo, lastTwo), sum, 0, 0);
}
