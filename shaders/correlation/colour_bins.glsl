// A histogram has 16 levels each of red, green and blue. In a model, its 4,096 bins are 16 rows of 256.

const int kBinRows = 16, kBins = 4096;

ivec2 binOf(vec3 colour) {
  ivec3 levels = ivec3(255.0 * colour + 0.5) >> 4;
  return ivec2(16 * levels.g + levels.r, levels.b);
}

// Where that view's count of the bin is kept. The surroundings' count follows the object's.
int counterOf(int view, ivec2 bin) { return 2 * (view * kBins + 256 * bin.y + bin.x); }
