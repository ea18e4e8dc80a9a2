#pragma once

#include <opencv2/core/utility.hpp>

namespace fragsight {

/// Calls `work` with each index up to `count`, on OpenCV's threads. It must not throw.
template <typename Work>
void inParallel(std::size_t count, Work work) {
  const auto each = [&](const cv::Range& range) {
    for (int i = range.start; i < range.end; ++i) work(i);
  };
  cv::parallel_for_({0, static_cast<int>(count)}, each, 4.0 * cv::getNumThreads());
}

}  // namespace fragsight
