#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/context.hpp>

namespace fragsight {

struct FaceNetwork;

/// A trained network. Copies share it. The two that are shipped come from AFLW, and are for non-commercial research
/// only; docs/faces.md says how to train others.
class FaceModel {
 public:
  static FaceModel standard();
  /// The network of Nasse, Thurau and Fink's paper.
  static FaceModel paper();
  static FaceModel load(const std::filesystem::path& path);

  /// The default of `FaceOptions::threshold`.
  [[nodiscard]] float threshold() const;

 private:
  friend FaceModel modelOf(FaceNetwork network);
  friend const FaceNetwork& networkOf(const FaceModel& model);
  FaceModel() = default;
  std::shared_ptr<const FaceNetwork> network_;
};

/// Angles are in degrees. Yaw is applied first, then pitch, then roll, so turning the image changes roll alone.
struct Face {
  cv::Rect2f box;                ///< An upright square from eyebrows to chin, cut to the image.
  float score = 0;               ///< From 0 to 1. It ranks faces, and is not a probability.
  float yaw = 0;                 ///< Positive with the nose towards the image's left.
  float roll = 0;                ///< Positive clockwise in the image.
  std::optional<float> pitch{};  ///< Positive looking up. Empty if the model does not give it.

  bool operator==(const Face&) const = default;
};

/// What is left empty comes from the model.
struct FaceOptions {
  Executor executor = Executor::Auto;  ///< For the pyramid, and without CUDA for the network.
  Cuda cuda = Cuda::Auto;
  std::optional<float> threshold{};
  std::optional<float> minSize{};  ///< The sides to look for, in pixels; faces a little beyond may be found too.
  std::optional<float> maxSize{};
  std::optional<double> scaleStep{};
  /// Pixels between windows: for the shipped models 4, or for more precision 2 or 1. Each halving is four times the
  /// work.
  std::optional<int> stride{};
  std::optional<int> maxFaces{};
  int framesInFlight = 3;
  bool timePasses = false;
};

/// Finds faces and their pose at every scale. Images may be of any size up to the context's limit, and may differ from
/// one frame to the next. Results come best first, the same on every run.
class FaceDetector {
 public:
  FaceDetector(const Context& context, const FaceModel& model, const FaceOptions& options = {});
  FaceDetector(FaceDetector&& other) noexcept;
  FaceDetector& operator=(FaceDetector&& other) noexcept;
  ~FaceDetector();

  /// `image` is 8-bit grey, BGR or BGRA. Requires that no frame is in flight.
  std::vector<Face> detect(const cv::Mat& image);
  /// `texture` is grey, RGB or RGBA, with values from 0 to 1.
  std::vector<Face> detect(const TextureView& texture);

  /// Starts a frame and returns; the image may then be changed. Requires `inFlight() < framesInFlight`.
  /// Frames that wait behind another cross from GL to CUDA together.
  void submit(const cv::Mat& image);
  void submit(const TextureView& texture);
  /// Waits for the oldest frame in flight.
  std::vector<Face> collect();
  [[nodiscard]] int inFlight() const;

  /// For frames submitted from now on.
  void setThreshold(float threshold);

  /// Never `Auto`.
  [[nodiscard]] Executor executor() const;
  [[nodiscard]] bool usesCuda() const;
  /// Of the frame collected last. Empty without `timePasses`.
  [[nodiscard]] const std::vector<PassTime>& passTimes() const;

  /// The intermediate textures of the frame submitted last; docs/faces.md describes them.
  [[nodiscard]] std::vector<std::string> textureNames() const;
  /// Valid until the next frame is submitted.
  [[nodiscard]] TextureView texture(std::string_view name) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
