// All stages of a Stockham FFT along one axis, in one trip through memory. A group takes LINES neighbouring lines of a
// plane and a thread one butterfly of each stage; between stages the points change hands in shared memory.
// Macros: AXIS, INVERSE, LENGTH, LINES, MULTIPLY, STAGES, SWIZZLE, THREADS and EACH_1 to EACH_5.

#include "butterflies.glsl"

layout(local_size_x = LINES, local_size_y = THREADS) in;

#if MULTIPLY
#include "product.glsl"
#else
uniform sampler2D source;
uniform ivec2 planeSize;
#endif
uniform sampler2D roots;  // The LENGTH roots of unity.

const ivec2 kAlong = ivec2(1 - AXIS, AXIS);
shared vec4 exchange[LENGTH * LINES];

int slot(int place) {
#if SWIZZLE
  place ^= (place >> 3) & 7;  // An even first radix would put a stage's writes into few banks.
#endif
  return place * LINES + int(gl_LocalInvocationID.x);
}

// The inverse is the conjugate of the forward transform of the conjugate.
vec4 readPoint(ivec2 plane, ivec2 p) {
#if MULTIPLY
  vec4 point = product(plane, p);
#else
  vec4 point = texelFetch(source, plane * planeSize + p, 0);
#endif
  return bool(INVERSE) ? conjugate(point) : point;
}

void writePoint(ivec2 plane, ivec2 p, vec4 point) {
  if (bool(INVERSE)) point = conjugate(point) * (1.0 / LENGTH);
#if LAYERED
  EACH_LAYER(part, store(plane * planeSize + p, part, vec4(point[part])))
#else
  store(plane * planeSize + p, 0, point);
#endif
}

#define EACH_POINT(A, B, statement) EACH_##A(a, EACH_##B(b, const int i = a * B + b; statement))

// A stage of radix A times B, after stages whose radices multiply to SPAN.
// Twiddle factors are powers of one fetched root, each the product of two halves so that errors grow slowly.
#define STAGE(A, B, SPAN) { \
  const int radix = A * B, butterflies = LENGTH / radix; \
  const bool first = SPAN == 1, last = SPAN == butterflies; \
  bool working = butterflies == THREADS || thread < butterflies; \
  int phase = int(uint(thread) % uint(SPAN)); \
  vec4 v[radix]; \
  vec2 w[radix]; \
  if (working && first) { \
    EACH_POINT(A, B, v[i] = readPoint(plane, line + kAlong * (thread + i * butterflies))) \
  } else if (working) { \
    w[1] = texelFetch(roots, ivec2(phase * (butterflies / SPAN), 0), 0).xy; \
    EACH_POINT(A, B, v[i] = exchange[slot(thread + i * butterflies)]) \
    EACH_POINT(A, B, if (i > 1) w[i] = times(w[i / 2], w[i - i / 2]); if (i > 0) v[i] = times(v[i], w[i])) \
  } \
  if (!first && !last) barrier(); \
  if (working) { \
    int start = (thread - phase) * radix + phase; \
    BUTTERFLY(A, B) \
    if (last) { \
      EACH_POINT(A, B, writePoint(plane, line + kAlong * (start + i * SPAN), v[OUTPUT(i, A, B)])) \
    } else { \
      EACH_POINT(A, B, exchange[slot(start + i * SPAN)] = v[OUTPUT(i, A, B)]) \
    } \
  } \
  if (!last) barrier(); \
}

void main() {
  // The same lines of all planes are worked on together, since in a product they read the same texels.
  int planesAcross = targetSize.x / planeSize.x;
  ivec2 plane = ivec2(int(gl_WorkGroupID.x) % planesAcross, int(gl_WorkGroupID.x) / planesAcross);
  ivec2 line = kAlong.yx * int(gl_WorkGroupID.y * LINES + gl_LocalInvocationID.x);
  int thread = int(gl_LocalInvocationID.y);
  STAGES
}
