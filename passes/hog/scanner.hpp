#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "passes/hog/classifier.hpp"
#include "passes/hog/features.hpp"
#include "passes/hog/peaks.hpp"
#include "passes/pyramid/pyramid.hpp"

namespace fragsight {

struct ScoredWindow {
  std::uint32_t window;  ///< Its number in its `ScanPlan`.
  float score;
};

/// The detector's GPU half: pyramid, features, classification and reduction.
class HogScanner {
 public:
  HogScanner(engine::Workspace& workspace, const HogModel& model, const ScanRange& range, bool localMaxima);

  void setWeights(std::span<const float> weights, float bias) { classifier_.setWeights(weights, bias); }

  /// Gets ready for frames of this size. Free if that is the size already.
  const std::shared_ptr<const ScanPlan>& prepare(cv::Size frame);
  /// Issues a frame's passes, which fill the list. Does not wait.
  void scan(const FrameTexture& frame, float threshold, engine::AppendList& list);
  /// The feature vectors of windows of the frame scanned last, a row each, in the order of a model's weights.
  cv::Mat_<float> describe(std::span<const std::uint32_t> windows);

 private:
  const engine::Texture& computeFeatures(int page);

  HogGeometry geometry_;
  ScanRange range_;
  bool localMaxima_;
  std::shared_ptr<const ScanPlan> plan_;
  Pyramid pyramid_;
  HogFeatures features_;
  HogClassifier classifier_;
  HogPeaks peaks_;
  engine::Readback readback_;
  int pageAtHand_ = -1;
  const engine::Texture* featuresAtHand_ = nullptr;
};

/// Waits for a scan's list and sorts it: best first, and equal scores by window.
std::vector<ScoredWindow> readRanked(engine::AppendList& list);

}  // namespace fragsight
