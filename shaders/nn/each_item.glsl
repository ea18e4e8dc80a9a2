// Calls `compute` once for each item, in a kernel or as a pass.
// Macros: SHIFT without BUFFERS, and THREADS with them; and those of target.glsl.

#if BUFFERS
layout(local_size_x = THREADS) in;

void main() {
  int item = workGroup() * THREADS + int(gl_LocalInvocationID.x);
  if (item < ITEMS) {
    compute(item);
    storeItem(item);
  }
}
#elif LAYERED
void pass(ivec2 p, out uvec4 value[LAYERS]) {
  compute(min(texelAt(p, SHIFT), ITEMS - 1));
  value = texels;
}
#else
uvec4 pass(ivec2 p) {
  compute(min(texelAt(p, SHIFT), ITEMS - 1));
  return texels[0];
}
#endif
