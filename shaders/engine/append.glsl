// The shader's side of AppendList. It expects no macros.

layout(std430) restrict buffer ListCounter { uint listLength; };
layout(std430) restrict writeonly buffer ListEntries { uvec2 listEntries[]; };

// Gives the first of so many slots in a row, all of which must be filled.
uint reserveSlots(uint count) { return atomicAdd(listLength, count); }

void fillSlot(uint slot, uint key, uint payload) {
  if (slot < uint(listEntries.length())) listEntries[slot] = uvec2(key, payload);
}

void append(uint key, uint payload) { fillSlot(reserveSlots(1u), key, payload); }
