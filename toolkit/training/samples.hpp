#pragma once

#include <functional>
#include <opencv2/core.hpp>
#include <span>

#include "passes/hog/scanner.hpp"

namespace fragsight::training {

/// Turns pictures into feature vectors, a row each, with the very passes that the detector runs.
class Sampler {
 public:
  /// Whether a window may be taken, given its object's box in the image. Empty allows all.
  using Filter = std::function<bool(const cv::Rect2f&)>;

  struct Pick {
    std::size_t maxWindows;
    float threshold;
    Filter allowed{};
  };

  /// `model` gives the geometry and the object's box. Its weights matter only once `hardWindows` is used.
  /// Images are scanned from `zoom` times their size down.
  Sampler(const Context& context, Executor executor, const HogModel& model, float zoom);

  /// A window, and around it the pixels that its features depend on.
  [[nodiscard]] cv::Size tileSize() const { return geometry_.window + margin_ * 2; }
  /// For the window in the middle of each BGR tile.
  cv::Mat_<float> describeTiles(std::span<const cv::Mat> tiles);
  /// Of the crop's middle: two plain tiles and then the jittered ones, every second of them mirrored if that is asked.
  [[nodiscard]] cv::Mat tileOf(const cv::Mat& crop, int copy, bool mirror, cv::RNG& random) const;

  /// From anywhere in the image, at any scale. Of the `count` drawn, those that are not allowed are left out.
  cv::Mat_<float> randomWindows(const cv::Mat& image, int count, cv::RNG& random, const Filter& allowed = {});
  /// The best local peaks that reach the threshold, best first. `scores` receives their scores.
  cv::Mat_<float> hardWindows(const cv::Mat& image, const Pick& pick, std::vector<float>& scores);
  void setWeights(std::span<const float> weights, float bias);

 private:
  std::vector<ScoredWindow> scan(HogScanner& scanner, const cv::Mat& image, float threshold);

  HogGeometry geometry_;
  cv::Rect2f object_;
  cv::Size margin_;
  engine::Workspace workspace_;
  FrameUploader uploader_;
  engine::AppendList list_;
  HogScanner oneLevel_;
  HogScanner allLevels_;
};

}  // namespace fragsight::training
