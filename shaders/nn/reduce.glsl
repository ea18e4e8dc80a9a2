// A reduction of COUNT terms for each item. With SHARERS above 1 it is a kernel, in which so many threads share an item.
// Macros: COMBINE, COUNT, IDENTITY and SHARERS; and those of each_item.glsl.

Group partOf(int first) {
  Group total = splat(IDENTITY);
  for (int i = first; i < COUNT; i += SHARERS) total = COMBINE(total, termAt(i));
  return total;
}

#if SHARERS == 1
void compute(int item) {
  locate(item);
  put(0, afterReducing(partOf(0)));
}

#include "each_item.glsl"
#else
layout(local_size_x = SHARERS) in;

shared Group parts[SHARERS];

void main() {
  int item = min(workGroup(), ITEMS - 1);
  int thread = int(gl_LocalInvocationID.x);
  locate(item);
  Group total = partOf(thread);
  // Each round leaves an eighth as many parts.
  for (int left = SHARERS; left > 1; left = (left + 7) / 8) {
    if (thread < left) parts[thread] = total;
    barrier();
    int next = (left + 7) / 8;
    if (thread < next) {
      for (int i = next; i < left; i += next) total = COMBINE(total, parts[thread + i]);
    }
    barrier();
  }
  if (thread == 0 && workGroup() < ITEMS) {
    put(0, afterReducing(total));
    storeItem(item);
  }
}
#endif
