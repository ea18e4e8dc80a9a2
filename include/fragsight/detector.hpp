#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/hog_model.hpp>
#include <fragsight/pipeline_base.hpp>

namespace fragsight {

/// An object that a `Detector` has found.
struct Detection {
  cv::Rect2f box;   ///< The box lies around the object, in pixels from the image's top-left corner.
  float score = 0;  ///< The score is the SVM's margin.

  bool operator==(const Detection&) const = default;
};

/// The options of a `Detector`. Those that are left empty come from the model.
struct DetectorOptions {
  /// This chooses how the passes are run.
  Executor executor = Executor::Auto;
  /// The detector reports no lower score than this.
  std::optional<float> threshold{};
  /// The smallest object has this height in pixels. The image is enlarged if it must be.
  std::optional<float> minSize{};
  /// The largest object has this height in pixels.
  std::optional<float> maxSize{};
  /// Each level of the pyramid is smaller than the last by this ratio.
  std::optional<double> scaleStep{};
  /// Windows reach this far past the image, in pixels of each level. By default the object can touch every edge.
  std::optional<cv::Size> padding{};
  /// If this is false, there is no non-maximum suppression: every window at or above the threshold is returned, and
  /// boxes are not cut to the image.
  bool suppress = true;
  /// A box is suppressed if it shares more than this part of the smaller one with a better box.
  float overlap = 0.55F;
  /// The detector reports only this many of the best objects in each frame.
  std::optional<int> maxDetections{};
  /// This many frames may be submitted before one must be collected, from 1 to 64.
  int framesInFlight = 3;
  /// If this is true, `passTimes` gives each pass's time.
  bool timePasses = false;
};

/// Finds objects with a HOG model, at every scale. Images may be of any size up to the context's limit, and may differ
/// from one frame to the next. Results come best first, the same on every run.
class FRAGSIGHT_EXPORT Detector : public PipelineBase {
 public:
  /// Makes a detector on that context. Throws if the model is unsound or an option is out of range.
  Detector(const Context& context, const HogModel& model, const DetectorOptions& options = {});

  /// Returns the objects in an 8-bit grey, BGR or BGRA image. Requires that no frame is in flight.
  std::vector<Detection> detect(const cv::Mat& image);
  /// Returns the objects in a grey, RGB or RGBA texture with values from 0 to 1.
  std::vector<Detection> detect(const TextureView& texture);
  /// Returns the objects in a frame that other pipelines may share.
  std::vector<Detection> detect(const Frame& frame);
  /// Waits for the oldest frame in flight, and returns its objects.
  std::vector<Detection> collect();

  /// Sets the lowest score to report, for frames submitted from now on.
  void setThreshold(float threshold);
};

}  // namespace fragsight
