// octaves.glsl for octaves that lie one below the other as pictures. A group reads a square of the frame once, and
// halves it again and again in shared memory.
// Macros: READS, SQUARE, THREADS, EACH_HALVING and EACH_READ; and those of frame_pixels.glsl.

#include "frame_pixels.glsl"

layout(local_size_x = THREADS) in;

uniform int lastOctave;
uniform ivec4 firstRows;

// A texel of the coarsest octave looks 8 pixels further.
const int READ = SQUARE + 8;
const int STARTS[5] = int[](0, READ * READ, READ * READ * 5 / 4, READ * READ * 21 / 16, READ * READ * 85 / 64);

// The sums under each pixel of each octave, in 16 bits.
#if LAYERS == 1
#define Sums uint
Sums packSums(uvec3 rgb) { return rgb.r; }
uvec3 unpackSums(Sums words) { return uvec3(words); }
#else
#define Sums uvec2
Sums packSums(uvec3 rgb) { return uvec2(rgb.r | (rgb.g << 16), rgb.b); }
uvec3 unpackSums(Sums words) { return uvec3(words.x & 0xFFFFu, words.x >> 16, words.y); }
#endif
shared Sums sums[STARTS[4]];

int thread;
ivec2 corner;

int placeOf(int octave, ivec2 p) { return STARTS[octave] + p.y * (READ >> octave) + p.x; }

ivec2 pointOf(int i, int side) { return ivec2(uint(i) % uint(side), uint(i) / uint(side)); }

void halve(int octave) {
  int side = READ >> octave;
  for (int i = thread; i < side * side; i += THREADS) {
    int top = placeOf(octave - 1, 2 * pointOf(i, side)), bottom = top + 2 * side;
    sums[STARTS[octave] + i] = sums[top] + sums[top + 1] + sums[bottom] + sums[bottom + 1];
  }
}

uvec3 meanAt(int octave, ivec2 p) {
  return (unpackSums(sums[placeOf(octave, p)]) + uint((1 << (2 * octave)) >> 1)) >> (2 * octave);
}

void storeOctave(int octave) {
  int side = SQUARE >> octave;
  ivec2 size = (frameSize + (1 << octave) - 1) >> octave;
  for (int i = thread; i < side * side; i += THREADS) {
    ivec2 q = pointOf(i, side), p = (corner >> octave) + q;
    uvec3 quads = meanAt(octave, q) | (meanAt(octave, q + ivec2(1, 0)) << 8) |
                  (meanAt(octave, q + ivec2(0, 1)) << 16) | (meanAt(octave, q + 1) << 24);
    if (all(lessThan(p, size))) {
      EACH_LAYER(channel, store(p + ivec2(0, firstRows[octave]), channel, uvec4(quads[channel])))
    }
  }
  // The gap to the right of a halving.
  for (int i = thread; octave > 0 && i < side * SQUARE; i += THREADS) {
    ivec2 p = ivec2(corner.x, corner.y >> octave) + pointOf(i, SQUARE);
    if (p.x >= size.x && p.x < frameSize.x && p.y < size.y) {
      EACH_LAYER(channel, store(p + ivec2(0, firstRows[octave]), channel, uvec4(0)))
    }
  }
}

void main() {
  thread = int(gl_LocalInvocationIndex);
  corner = ivec2(gl_WorkGroupID.xy) * SQUARE;
  // All fetched before any is stored, so that the waits overlap.
  Sums pixels[READS];
  EACH_READ(i, pixels[i] = packSums(framePixel(corner + pointOf(thread + i * THREADS, READ))))
  EACH_READ(i, if (thread + i * THREADS < READ * READ) sums[thread + i * THREADS] = pixels[i])
  EACH_HALVING(i, barrier(); halve(i + 1))
  barrier();
  storeOctave(0);
  EACH_HALVING(i, if (i < lastOctave) storeOctave(i + 1))
}
