#include "passes/nn/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/arithmetic.hpp"

namespace fragsight::nn {
namespace {

/// Skylake runs a group of 512 sixteen threads wide, which halves each thread's registers.
constexpr int maxThreadsFor(bool fewRegisters) { return fewRegisters ? 256 : 512; }
/// With 32 sums and 32 inputs, a thread fits the registers of any GPU.
constexpr int kMaxDepth = 4;
/// A staged group takes 32 bytes.
constexpr int kMaxStaged = 1024;

/// In cycles. A large layer is bound by the instructions that it issues, and a small one by its waits for memory.
double cyclesOf(const Product& product, const Tiling& tiling, int cores) {
  constexpr double kWait = 300;
  constexpr double kBytesInCycle = 32;
  constexpr double kResidentThreads = 768;
  const int threads = tiling.threads();
  const int rounds = divideUp(product.terms, tiling.chunk);
  const int stagings = rounds * divideUp(tiling.chunk, threads / tiling.width());
  const int steps = rounds * divideUp(tiling.chunk, tiling.slices);
  const int results = divideUp(tiling.width() * tiling.groups, threads);
  const double instructions = 80 + stagings * (20 + 20.0 * product.fetches) + steps * (80 + 68.0 * tiling.depth) +
                              results * (150 + (tiling.slices > 1 ? 12.0 * tiling.slices : 0));
  const double blocks = std::ceil(product.pixels / tiling.width()) * divideUp(product.groups, tiling.groups);
  const double turns = std::ceil(blocks / cores);
  const double issuing = turns * divideUp(threads, 32) * instructions / 4;

  // Fewer than eight neighbouring pixels use only part of each line of memory.
  const double inputBytes = 16.0 * product.terms * std::max(tiling.width(), 4) * std::sqrt(product.fetches);
  const double weightBytes = 128.0 * product.terms * tiling.groups;
  const bool cached = 128.0 * product.terms * product.groups < 50e3;
  const double fetching = (turns * inputBytes + std::min(turns, cached ? 4 : turns) * weightBytes) / kBytesInCycle;

  const int staged = std::max(tiling.chunk * tiling.width(), tiling.slices > 1 ? threads * tiling.depth : 0);
  const double resident = std::clamp(std::min(kResidentThreads / roundUp(threads, 32), 3000.0 / staged), 1.0, 16.0);
  const double waits = rounds + steps + results + stagings * (product.fetches > 4 ? 1 : 0.25);
  const double waiting = std::ceil(turns / std::floor(resident)) * (kWait * waits + 2 * instructions);
  return std::hypot(issuing, fetching, waiting);
}

}  // namespace

Tiling tilingFor(Product product, int cores, bool fewRegisters) {
  const int maxThreads = maxThreadsFor(fewRegisters);
  // Inputs of similar sizes then share their shaders.
  product.pixels = std::min(std::exp2(std::round(2 * std::log2(product.pixels)) / 2), 4096.0 * cores);
  Tiling best{1, 1, 1, 1, 1};
  double least = std::numeric_limits<double>::infinity();
  for (int groups = 1; groups <= std::min(product.groups, 32); ++groups) {
    if (groups != divideUp(product.groups, divideUp(product.groups, groups))) continue;
    for (int slices = 1; slices <= std::min(product.terms, 64); slices *= 2) {
      for (int across = 1; across * slices * groups <= maxThreads; across *= 2) {
        for (int depth = 1; depth <= kMaxDepth && slices * groups % depth == 0; depth *= 2) {
          Tiling tiling{across, depth, slices, groups, 0};
          if (tiling.width() > kMaxStaged || (slices > 1 && tiling.threads() * depth > kMaxStaged)) continue;
          tiling.chunk = divideUp(product.terms, divideUp(product.terms, kMaxStaged / tiling.width()));
          if (const double cycles = cyclesOf(product, tiling, cores); cycles < least) {
            least = cycles;
            best = tiling;
          }
        }
      }
    }
  }
  return best;
}

}  // namespace fragsight::nn
