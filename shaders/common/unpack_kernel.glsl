// Fills the frame from grey, BGR or BGRA bytes in host memory. A group fetches a run of them in whole, neighbouring
// words, which is what crosses the bus quickly.
// Macros: CHANNELS and GROUP_PIXELS.

const int THREADS = GROUP_PIXELS / 4;
layout(local_size_x = GROUP_PIXELS / 4) in;

layout(std430) restrict readonly buffer Pixels { uvec4 pixels[]; };

const int VECTORS = GROUP_PIXELS * CHANNELS / 16;
shared uint words[4 * VECTORS];

float level(int at) { return float((words[at >> 2] >> (8 * (at & 3))) & 255u) / 255.0; }

vec4 pixel(int i) {
  int at = i * CHANNELS;
#if CHANNELS == 1
  return vec4(level(at));
#else
  return vec4(level(at + 2), level(at + 1), level(at), CHANNELS == 4 ? level(at + CHANNELS - 1) : 1.0);
#endif
}

void main() {
  int thread = int(gl_LocalInvocationIndex), group = int(gl_WorkGroupID.x);
  if (thread < VECTORS) {
    uvec4 four = pixels[group * VECTORS + thread];
    for (int i = 0; i < 4; ++i) words[4 * thread + i] = four[i];
  }
  barrier();
  for (int i = thread; i < GROUP_PIXELS; i += THREADS) {
    uint index = uint(group * GROUP_PIXELS + i), width = uint(targetSize.x);
    ivec2 p = ivec2(index % width, index / width);
    if (p.y < targetSize.y) store(p, 0, pixel(i));
  }
}
