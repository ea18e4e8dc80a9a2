// The shader's side of AppendList. It expects no macros.

layout(std430) restrict buffer ListCounter { uint listLength; };
layout(std430) restrict writeonly buffer ListEntries { uvec2 listEntries[]; };

void append(uint key, uint payload) {
  uint slot = atomicAdd(listLength, 1u);
  if (slot < uint(listEntries.length())) listEntries[slot] = uvec2(key, payload);
}
