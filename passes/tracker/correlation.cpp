#include "passes/tracker/correlation.hpp"

#include <algorithm>
#include <cstring>

#include "passes/common/wide.hpp"

namespace fragsight {
namespace {

constexpr float kArea = kPatchSide * kPatchSide;

// A patch is taken in vectors of eight: the first eight columns of each row, and then the last four of a row in the
// upper half with those of its like in the lower.
constexpr int kHalfSide = kPatchSide / 2;
constexpr int kVectors = kPatchSide + kHalfSide;
static_assert(kPatchSide == 12);
using Four = float __attribute__((vector_size(16)));
using Eight = float __attribute__((vector_size(32)));

/// A struct, since a function could not return the bare vector alike on every processor.
struct Lanes {
  Eight values{};

  static Lanes at(const float* first) {
    Lanes lanes;
    std::memcpy(&lanes.values, first, sizeof(Eight));
    return lanes;
  }

  static Lanes at(const float* first, const float* second) {
    Four low;
    Four high;
    std::memcpy(&low, first, sizeof low);
    std::memcpy(&high, second, sizeof high);
    return {Eight{low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]}};
  }

  [[nodiscard]] float total() const {
    const Four half =
        Four{values[0], values[1], values[2], values[3]} + Four{values[4], values[5], values[6], values[7]};
    return (half[0] + half[2]) + (half[1] + half[3]);
  }
};

/// Of the window at `corner`: that row of the first eight columns, or with `kRight` of the others.
template <bool kRight>
Lanes rowOf(const float* corner, std::size_t pitch, int y) {
  const float* row = corner + y * pitch;
  return kRight ? Lanes::at(row + 8, row + 8 + kHalfSide * pitch) : Lanes::at(row);
}

Lanes vectorOf(const float* corner, std::size_t pitch, int index) {
  return index < kPatchSide ? rowOf<false>(corner, pitch, index) : rowOf<true>(corner, pitch, index - kPatchSide);
}

/// A window's sums, and its products with `kCount` arranged patches.
template <std::size_t kCount>
struct Sums {
  std::array<const float*, kCount> patches;
  Lanes values{};
  Lanes squares{};
  std::array<Lanes, kCount> products{};

  void add(const Eight& next) {
    values.values += next;
    squares.values += next * next;
    for (std::size_t i = 0; i < kCount; ++i) {
      products[i].values += next * Lanes::at(patches[i]).values;
      patches[i] += 8;
    }
  }

  /// Over the window's norm about its mean, which is never so small that noise in a flat one would correlate.
  [[nodiscard]] cv::Vec<float, kCount> correlations() const {
    const float sum = values.total();
    const float gain = 1 / std::sqrt(std::max(squares.total() - sum * sum / kArea, kArea * 0.25F));
    cv::Vec<float, kCount> all;
    for (std::size_t i = 0; i < kCount; ++i) all.val[i] = products[i].total() * gain;
    return all;
  }
};

template <bool kRight>
void addBetween(const float* corner, std::size_t pitch, cv::Point2f part, Sums<3>& sums) {
  const auto rowAt = [&](int y) {
    const Lanes left = rowOf<kRight>(corner, pitch, y);
    return Lanes{left.values + part.x * (rowOf<kRight>(corner + 1, pitch, y).values - left.values)};
  };
  Lanes upper = rowAt(0);
  for (int y = 1; y <= (kRight ? kHalfSide : kPatchSide); ++y) {
    const Lanes lower = rowAt(y);
    sums.add(upper.values + part.y * (lower.values - upper.values));
    upper = lower;
  }
}

}  // namespace

void arrange(const cv::Mat& patch, float* pixels) {
  for (int i = 0; i < kVectors; ++i, pixels += 8) {
    const Lanes lanes = vectorOf(patch.ptr<float>(), patch.step1(), i);
    std::memcpy(pixels, &lanes.values, sizeof lanes.values);
  }
}

FRAGSIGHT_WIDE float correlate(const float* corner, std::size_t pitch, const float* patch) {
  Sums<1> sums{{patch}};
#pragma GCC unroll 18
  for (int i = 0; i < kVectors; ++i) sums.add(vectorOf(corner, pitch, i).values);
  return sums.correlations()[0];
}

FRAGSIGHT_WIDE cv::Vec3f correlateBetween(const float* corner, std::size_t pitch, cv::Point2f part,
                                          const std::array<const float*, 3>& patches) {
  Sums<3> sums{patches};
  addBetween<false>(corner, pitch, part, sums);
  addBetween<true>(corner, pitch, part, sums);
  return sums.correlations();
}

}  // namespace fragsight
