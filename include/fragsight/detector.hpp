#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/context.hpp>
#include <fragsight/hog_model.hpp>

namespace fragsight {

struct Detection {
  cv::Rect2f box;   ///< Around the object, in pixels from the image's top-left corner.
  float score = 0;  ///< The SVM's margin.

  bool operator==(const Detection&) const = default;
};

/// What is left empty comes from the model.
struct DetectorOptions {
  Executor executor = Executor::Auto;
  std::optional<float> threshold{};
  std::optional<float> minSize{};  ///< The smallest object's height in pixels. The image is enlarged if it must be.
  std::optional<float> maxSize{};
  std::optional<double> scaleStep{};
  /// How far windows reach past the image, in pixels of each level. By default the object can touch every edge.
  std::optional<cv::Size> padding{};
  /// If false, every window at or above the threshold is returned, and boxes are not cut to the image.
  bool suppress = true;
  float overlap = 0.55F;  ///< A box yields to a better one if they share more than this of the smaller.
  std::optional<int> maxDetections{};
  int framesInFlight = 3;
  bool timePasses = false;
};

/// Finds objects with a HOG model, at every scale. Images may be of any size up to the context's limit, and may differ
/// from one frame to the next. Results come best first, the same on every run.
class Detector {
 public:
  Detector(const Context& context, const HogModel& model, const DetectorOptions& options = {});
  Detector(Detector&& other) noexcept;
  Detector& operator=(Detector&& other) noexcept;
  ~Detector();

  /// `image` is 8-bit grey, BGR or BGRA. Requires that no frame is in flight.
  std::vector<Detection> detect(const cv::Mat& image);
  /// `texture` is grey, RGB or RGBA, with values from 0 to 1.
  std::vector<Detection> detect(const TextureView& texture);

  /// Starts a frame and returns; the image may then be changed. Requires `inFlight() < framesInFlight`.
  void submit(const cv::Mat& image);
  void submit(const TextureView& texture);
  /// Waits for the oldest frame in flight.
  std::vector<Detection> collect();
  [[nodiscard]] int inFlight() const;

  /// For frames submitted from now on.
  void setThreshold(float threshold);

  /// Never `Auto`.
  [[nodiscard]] Executor executor() const;
  /// Of the frame collected last. Empty without `timePasses`.
  [[nodiscard]] const std::vector<PassTime>& passTimes() const;

  /// The intermediate textures of the frame submitted last; docs/detector.md describes them.
  [[nodiscard]] std::vector<std::string> textureNames() const;
  /// Valid until the next frame is submitted.
  [[nodiscard]] TextureView texture(std::string_view name) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
