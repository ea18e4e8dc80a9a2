// A layer's results, which `put` gathers for one item.
// Macros: BUFFERS, HALF, ITEMS, PLANES and EACH_PLANE.

uvec4 texels[PLANES];

void put(int pixel, Group group) {
#if HALF
  texels[pixel] = packGroup(group);
#else
  texels[min(2 * pixel, PLANES - 1)] = floatBitsToUint(group[0]);
  if (PLANES > 1) texels[min(2 * pixel + 1, PLANES - 1)] = floatBitsToUint(group[1]);
#endif
}

#if BUFFERS
layout(std430) restrict writeonly buffer Target { uvec4 target[]; };

void storeItem(int item) { EACH_PLANE(plane, target[plane * ITEMS + item] = texels[plane]) }

// One axis of a dispatch has room for only 65,535 work groups.
int workGroup() { return int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x); }
#endif
