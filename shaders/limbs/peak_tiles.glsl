// row_maxima.glsl and peaks.glsl in one trip through memory. A rank is joined with its place into one number, so the
// maximum of a neighbourhood names its winner. A tile's peaks are gathered first, and then refined by threads that lie
// side by side.
// Macros: RADIUS, TILE_WIDTH, EACH_INPUT, EACH_OF_RUN and EACH_STEP; and those of report.glsl.

#include "report.glsl"

#if RADIUS != 4
#error A run of 8 results is made from 16 inputs.
#endif

const int kRun = 2 * RADIUS;
const int kColumns = TILE_WIDTH + 2 * RADIUS;
const int kThreads = kColumns * ranks_LAYERS;
const int kMaxPeaks = (TILE_WIDTH / (RADIUS + 1) + 1) * 2 * 4 * ranks_LAYERS;

layout(local_size_x = TILE_WIDTH + 2 * RADIUS, local_size_y = ranks_LAYERS) in;

shared uvec2 columnMaxima[ranks_LAYERS * kRun * (kColumns + 1)];  // The spare column spreads rows over the banks.
shared uint marks[kColumns];                                      // For each run along x, a bit for each texel.
shared uint found[kMaxPeaks];                                    // Shape, y and x, a byte each.
shared uint foundCount;

int slot(int layer, int x, int y) { return (layer * kRun + y) * (kColumns + 1) + x; }

// From its top bit down a key is: the rank in 12 bits, 15 less the row in 4, and 65,535 less the column. Until the
// column joins them, keys lie two to a word, as ranks do.
uvec4 spread(uvec2 words) { return uvec4(words.x << 16, words.x, words.y << 16, words.y); }
uint placeKey(int x, int y) { return uint(0xFFFFF - (y << 16) - x); }

// Leaves in v[i], for i under 8, the maximum of v[i] to v[i + 8].
#define SLIDE_MAXIMUM(v) \
  EACH_STEP(i, v[6 - i] = max(v[6 - i], v[7 - i]); v[9 + i] = max(v[9 + i], v[8 + i])) \
  EACH_OF_RUN(i, v[i] = max(v[i], v[8 + i]))

void searchColumn(ivec2 corner, int x, int layer) {
  uvec4 v[2 * kRun];
  EACH_INPUT(y,
    ivec2 p = clamp(corner + ivec2(x, y) - RADIUS, ivec2(0), targetSize - 1);
    v[y] = spread(((texelOf(ranks, ivec3(p, layer)).xy & 0x0FFF0FFFu) << 4) | (uint(15 - y) * 0x10001u)))
  SLIDE_MAXIMUM(v)
  EACH_OF_RUN(y, columnMaxima[slot(layer, x, y)] = (v[y].xz >> 16) | (v[y].yw & 0xFFFF0000u))
}

// Bit 4 i + k tells whether the run's texel i is a peak for the layer's shape k.
uint searchRun(ivec2 start, int layer) {
  uvec4 v[2 * kRun];
  EACH_INPUT(i, v[i] = (spread(columnMaxima[slot(layer, start.x + i, start.y)]) & 0xFFFF0000u) | uint(0xFFFF - i))
  SLIDE_MAXIMUM(v)
  uint peaks = 0u;
  EACH_OF_RUN(i,
    uvec4 wins = uvec4(equal(v[i] & 0xFFFFFu, uvec4(placeKey(i + RADIUS, start.y + RADIUS)))) &
                 uvec4(greaterThanEqual(v[i], uvec4(uint(minRank) << 20)));
    peaks |= (wins.x | (wins.y << 1) | (wins.z << 2) | (wins.w << 3)) << (4 * i))
  return peaks;
}

void main() {
  ivec2 corner = ivec2(gl_WorkGroupID.xy) * ivec2(TILE_WIDTH, kRun);
  int thread = int(gl_LocalInvocationID.x), layer = int(gl_LocalInvocationID.y);
  ivec2 start = ivec2(thread / kRun * kRun, thread % kRun);
  bool hasRun = start.x < TILE_WIDTH && corner.x + start.x < targetSize.x;
  int tileIndex = hasRun ? tileAt(corner + start) : -1;
  ivec4 reported = tileIndex < 0 ? ivec4(0) : reportedCorners(tileIndex);
  if (layer == 0) marks[thread] = 0u;
  if (gl_LocalInvocationIndex == 0u) foundCount = 0u;
  searchColumn(corner, thread, layer);
  barrier();

  for (uint left = tileIndex < 0 ? 0u : searchRun(start, layer); left != 0u; left &= left - 1u) {
    int bit = findLSB(left);
    ivec2 p = start + ivec2(bit >> 2, 0);
    if (inside(corner + p, reported)) {
      found[atomicAdd(foundCount, 1u)] = uint(((4 * layer + (bit & 3)) << 16) | (p.y << 8) | p.x);
      atomicOr(marks[thread], 1u << (bit >> 2));
    }
  }
  barrier();

  if (layer == ranks_LAYERS - 1 && thread < TILE_WIDTH && corner.x + thread < targetSize.x) {
    EACH_OF_RUN(y, store(corner + ivec2(thread, y), 0, vec4((marks[start.x + y] >> start.y) & 1u)))
  }
  for (int i = int(gl_LocalInvocationIndex); i < int(foundCount); i += kThreads) {
    ivec2 p = corner + ivec2(found[i] & 0xFFu, (found[i] >> 8) & 0xFFu);
    report(p, tileAt(p), int(found[i] >> 16));
  }
}
