#pragma once

#include <future>
#include <vector>

#include <fragsight/limb_finder.hpp>

namespace fragsight {

/// A finder's `submit` and `collect`, with the host's share of the work set apart for other threads. The limbs are
/// the same.
class LimbFeed {
 public:
  explicit LimbFeed(LimbFinder& finder) : impl_(finder.impl_.get()) {}

  /// For any thread.
  [[nodiscard]] cv::Mat prepare(const cv::Mat& image) const;
  void submit(const cv::Mat& prepared) const;
  /// The thread that first asks for the limbs chooses them from the candidates.
  [[nodiscard]] std::shared_future<std::vector<Limb>> collect() const;

 private:
  LimbFinder::Impl* impl_;
};

}  // namespace fragsight
