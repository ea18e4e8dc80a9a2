#include "passes/fft/lengths.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <tuple>

#include "engine/arithmetic.hpp"

namespace fragsight {
namespace {

constexpr std::array<KernelRadix, 11> kButterflies{
    {{4, 4}, {5, 3}, {4, 3}, {5, 2}, {3, 3}, {4, 2}, {3, 2}, {5, 1}, {4, 1}, {3, 1}, {2, 1}}};

/// Lower is better. Requires the largest radix first.
auto costOf(const std::vector<KernelRadix>& radices) {
  return std::tuple(radices.size(), -radices.back().points(), radices.front().points());
}

/// Empty if the butterflies from `first` on cannot make the length.
std::vector<KernelRadix> bestRadices(int length, std::size_t first) {
  std::vector<KernelRadix> best;
  for (std::size_t i = first; i < kButterflies.size(); ++i) {
    const int points = kButterflies[i].points();
    if (length == points) return {kButterflies[i]};
    if (length % points != 0) continue;
    std::vector<KernelRadix> radices = bestRadices(length / points, i);
    if (radices.empty()) continue;
    radices.insert(radices.begin(), kButterflies[i]);
    if (best.empty() || costOf(radices) < costOf(best)) best = radices;
  }
  return best;
}

}  // namespace

int transformLength(int least) {
  for (int length = roundUp(std::max(least, 1), kTransformAlignment);; length += kTransformAlignment) {
    const std::vector<int> radices = passRadices(length);
    if (std::accumulate(radices.begin(), radices.end(), 1, std::multiplies()) == length) return length;
  }
}

std::vector<int> passRadices(int length) {
  std::vector<int> radices;
  for (const int radix : {6, 8, 5, 4, 3, 2}) {
    for (; length % radix == 0; length /= radix) radices.push_back(radix);
  }
  return radices;
}

std::vector<int> lastPassRadices(int length) {
  std::vector<int> radices = passRadices(length);
  if (radices.back() > 5) {
    radices.back() /= 2;
    radices.push_back(2);
  }
  return radices;
}

std::vector<KernelRadix> kernelRadices(int length) {
  std::vector<KernelRadix> radices = bestRadices(length, 0);
  // The first stage's writes lie a radix apart, and an odd stride spreads them over all banks of shared memory.
  std::ranges::stable_partition(radices, [](KernelRadix radix) { return radix.points() % 2 == 1; });
  return radices;
}

}  // namespace fragsight
