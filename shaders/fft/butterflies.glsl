// Forward DFTs of up to 25 points, in place in the array `v`. Every index is a constant, so `v` stays in registers.
// Macros: EACH_1 to EACH_5.

#include "complex.glsl"

void dft2(inout vec4 a, inout vec4 b) {
  vec4 difference = a - b;
  a += b;
  b = difference;
}

void dft3(inout vec4 a, inout vec4 b, inout vec4 c) {
  const float kSin120 = 0.8660254038;
  vec4 sum = b + c, even = a - 0.5 * sum, odd = timesMinusI(b - c);
  a += sum;
  b = even + kSin120 * odd;
  c = even - kSin120 * odd;
}

void dft4(inout vec4 a, inout vec4 b, inout vec4 c, inout vec4 d) {
  vec4 evenSum = a + c, evenDifference = a - c, oddSum = b + d, oddDifference = timesMinusI(b - d);
  a = evenSum + oddSum;
  b = evenDifference + oddDifference;
  c = evenSum - oddSum;
  d = evenDifference - oddDifference;
}

void dft5(inout vec4 a, inout vec4 b, inout vec4 c, inout vec4 d, inout vec4 e) {
  const float kCos72 = 0.3090169944, kSin72 = 0.9510565163, kCos144 = -0.8090169944, kSin144 = 0.5877852523;
  vec4 outerSum = b + e, innerSum = c + d, outerTurn = timesMinusI(b - e), innerTurn = timesMinusI(c - d);
  vec4 even1 = a + kCos72 * outerSum + kCos144 * innerSum, odd1 = kSin72 * outerTurn + kSin144 * innerTurn;
  vec4 even2 = a + kCos144 * outerSum + kCos72 * innerSum, odd2 = kSin144 * outerTurn - kSin72 * innerTurn;
  a += outerSum + innerSum;
  b = even1 + odd1;
  c = even2 + odd2;
  d = even2 - odd2;
  e = even1 - odd1;
}

// Of the points that start at v[i] and lie s apart.
#define DFT_1(i, s)
#define DFT_2(i, s) dft2(v[i], v[i + s])
#define DFT_3(i, s) dft3(v[i], v[i + s], v[i + 2 * s])
#define DFT_4(i, s) dft4(v[i], v[i + s], v[i + 2 * s], v[i + 3 * s])
#define DFT_5(i, s) dft5(v[i], v[i + s], v[i + 2 * s], v[i + 3 * s], v[i + 4 * s])

// A constant expression, which the compiler evaluates: the GPU's own sine is too coarse.
#define ROOT(k, n) vec2(cos(6.283185307 * (k) / (n)), -sin(6.283185307 * (k) / (n)))

// A DFT of A times B points, by Cooley and Tukey. Output k is left in v[OUTPUT(k, A, B)].
#define BUTTERFLY(A, B) \
  EACH_##B(b, DFT_##A(b, B)) \
  EACH_##A(a, EACH_##B(b, const vec2 root = ROOT(a * b, A * B); if (a * b > 0) v[a * B + b] = times(v[a * B + b], root))) \
  EACH_##A(a, DFT_##B(a * B, 1))
#define OUTPUT(k, A, B) ((k) % A * B + (k) / A)
