// The shader's side of a `Batcher`'s decoder. A record is some numbers about one row of one image.
// It expects no macros.

#include "engine/append.glsl"

uint recordKey;
uint recordSlot;

void beginRecord(int image, int row, int numbers) {
  recordKey = uint(image) << 24 | uint(row);
  recordSlot = reserveSlots(uint(numbers));
}

void record(float number) { fillSlot(recordSlot++, recordKey, floatBitsToUint(number)); }
