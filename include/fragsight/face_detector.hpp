#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/pipeline_base.hpp>

namespace fragsight {

struct FaceNetwork;

/// A trained network. Copies share it. The two that are shipped come from AFLW, and are for non-commercial research
/// only; docs/faces.md says how to train others.
class FRAGSIGHT_EXPORT FaceModel {
 public:
  /// Returns the default network.
  static FaceModel standard();
  /// Returns the network of Nasse, Thurau and Fink's paper.
  static FaceModel paper();
  /// Reads a network from a safetensors file. Throws if the file is damaged or holds another kind of model.
  static FaceModel load(const std::filesystem::path& path);
  /// Reads a network from the bytes of such a file.
  static FaceModel fromBytes(std::string_view bytes);

  /// Returns the threshold that a detector uses if `FaceOptions::threshold` is empty.
  [[nodiscard]] float threshold() const;

 private:
  friend FaceModel modelOf(FaceNetwork network);
  friend const FaceNetwork& networkOf(const FaceModel& model);
  FaceModel() = default;
  std::shared_ptr<const FaceNetwork> network_;
};

/// A face and its pose, in degrees. Yaw is applied first, then pitch, then roll, so turning the image changes roll
/// alone.
struct Face {
  cv::Rect2f box;                ///< The box is an upright square from eyebrows to chin, cut to the image.
  float score = 0;               ///< The score runs from 0 to 1. It ranks faces, and is not a probability.
  float yaw = 0;                 ///< Yaw is positive with the nose towards the image's left.
  float roll = 0;                ///< Roll is positive clockwise in the image.
  std::optional<float> pitch{};  ///< Pitch is positive looking up. It is empty if the model does not give it.

  bool operator==(const Face&) const = default;
};

/// The options of a `FaceDetector`. Those that are left empty come from the model.
struct FaceOptions {
  /// This chooses how the passes are run.
  Executor executor = Executor::Auto;
  /// This chooses whether CUDA kernels do part of the work.
  Cuda cuda = Cuda::Auto;
  /// The detector reports no lower score than this, from 0 to 1.
  std::optional<float> threshold{};
  /// The smallest face to look for has this side in pixels. Faces a little smaller may be found too.
  std::optional<float> minSize{};
  /// The largest face to look for has this side in pixels. Faces a little larger may be found too.
  std::optional<float> maxSize{};
  /// Each level of the pyramid is smaller than the last by this ratio.
  std::optional<double> scaleStep{};
  /// Windows lie this many pixels apart: for the shipped models 4, or for more precision 2 or 1. Each halving is four
  /// times the work.
  std::optional<int> stride{};
  /// The detector reports only this many of the best faces in each frame.
  std::optional<int> maxFaces{};
  /// This many frames may be submitted before one must be collected, from 1 to 64.
  int framesInFlight = 3;
  /// If this is true, `passTimes` gives each pass's time.
  bool timePasses = false;
};

/// Finds faces and their pose at every scale. Images may be of any size up to the context's limit, and may differ from
/// one frame to the next. Results come best first, the same on every run.
class FRAGSIGHT_EXPORT FaceDetector : public PipelineBase {
 public:
  /// Makes a detector on that context. Throws if an option is out of range, or if CUDA is demanded and missing.
  FaceDetector(const Context& context, const FaceModel& model, const FaceOptions& options = {});

  /// Returns the faces in an 8-bit grey, BGR or BGRA image. Requires that no frame is in flight.
  std::vector<Face> detect(const cv::Mat& image);
  /// Returns the faces in a grey, RGB or RGBA texture with values from 0 to 1.
  std::vector<Face> detect(const TextureView& texture);
  /// Returns the faces in a frame that other pipelines may share.
  std::vector<Face> detect(const Frame& frame);
  /// Waits for the oldest frame in flight, and returns its faces.
  std::vector<Face> collect();

  /// Sets the lowest score to report, for frames submitted from now on.
  void setThreshold(float threshold);
};

}  // namespace fragsight
