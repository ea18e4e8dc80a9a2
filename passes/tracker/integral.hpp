#pragma once

#include <deque>
#include <limits>

#include "engine/pass.hpp"
#include "engine/transfer.hpp"

namespace fragsight {

/// Makes the texture "integral": for each pixel corner, the sum of the pixels above and left of it, modulo 2^32.
class IntegralImage {
 public:
  explicit IntegralImage(engine::Workspace& workspace);
  /// A pass adds up to `radix` terms. That changes only the time.
  IntegralImage(engine::Workspace& workspace, int radix);

  /// `grey` is R8. The result is one larger each way.
  const engine::Texture& run(const TextureView& grey);
  /// The same by the host, for an image of at most `kMaxHostPixels`. It takes a twentieth of a software renderer's
  /// time.
  const engine::Texture& upload(const cv::Mat& grey);
  static constexpr std::size_t kMaxHostPixels = std::numeric_limits<int>::max() / 255;

 private:
  struct Passes {
    Passes(engine::Workspace& workspace, bool fromFrame, int radix);
    engine::Pass totals;
    engine::Pass sums;
    engine::Pass shortSums;
  };

  void sumAlong(cv::Point axis, const TextureView& terms, engine::Texture& target);
  engine::Texture& scratch(cv::Size size);

  engine::Workspace* workspace_;
  int radix_;
  Passes ofFrame_;
  Passes ofIntegers_;
  engine::Uploader uploader_;
  std::deque<engine::Texture> scratch_;
  std::size_t scratchInUse_ = 0;
};

}  // namespace fragsight
