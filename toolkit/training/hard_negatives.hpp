#pragma once

#include <map>
#include <opencv2/core/mat.hpp>
#include <span>

namespace fragsight::training {

/// The background windows that score highest in one round of mining.
class HardNegatives {
 public:
  /// Below this a window costs the SVM nothing.
  static constexpr float kMinScore = -1;

  struct Window {
    cv::Mat vector;
    int image;
  };

  explicit HardNegatives(std::size_t capacity) : capacity_(capacity) {}

  /// What a window must score to be kept.
  [[nodiscard]] float threshold() const { return kept_.size() == capacity_ ? kept_.begin()->first : kMinScore; }
  [[nodiscard]] const std::multimap<float, Window>& kept() const { return kept_; }

  void offer(const cv::Mat& vectors, std::span<const float> scores, int image) {
    for (int row = 0; row < vectors.rows; ++row) kept_.emplace(scores[row], Window{vectors.row(row).clone(), image});
    while (kept_.size() > capacity_) kept_.erase(kept_.begin());
  }

 private:
  std::size_t capacity_;
  std::multimap<float, Window> kept_;
};

}  // namespace fragsight::training
