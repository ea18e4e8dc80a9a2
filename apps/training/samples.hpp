#pragma once

#include <opencv2/core.hpp>
#include <span>

#include "passes/hog/scanner.hpp"

namespace fragsight::training {

/// Turns pictures into feature vectors, a row each, with the very passes that the detector runs.
class Sampler {
 public:
  struct Pick {
    std::size_t most;
    float threshold;
  };

  /// `model` gives the geometry and the object's box. Its weights matter only once `hardWindows` is used.
  Sampler(const Context& context, Executor executor, const HogModel& model);

  /// A window, and around it the pixels that its features depend on.
  [[nodiscard]] cv::Size tileSize() const { return geometry_.window + margin_ * 2; }
  /// For the window in the middle of each BGR tile.
  cv::Mat_<float> describeTiles(std::span<const cv::Mat> tiles);

  /// From anywhere in the image, at any scale from twice its size down.
  cv::Mat_<float> randomWindows(const cv::Mat& image, int count, cv::RNG& random);
  /// The best local peaks that reach the threshold, best first. `scores` receives their scores.
  cv::Mat_<float> hardWindows(const cv::Mat& image, Pick pick, std::vector<float>& scores);
  void setWeights(std::span<const float> weights, float bias);

 private:
  std::vector<ScoredWindow> scan(HogScanner& scanner, const cv::Mat& image, float threshold);

  HogGeometry geometry_;
  cv::Size margin_;
  engine::Workspace workspace_;
  FrameUploader uploader_;
  engine::AppendList list_;
  HogScanner oneLevel_;
  HogScanner allLevels_;
};

}  // namespace fragsight::training
