#pragma once

#include <fragsight/network.hpp>
#include <fragsight/pipeline_base.hpp>

namespace fragsight {

/// A Keypoint is a point of a body or a face.
struct Keypoint {
  cv::Point2f position;  ///< The position is in pixels from the image's top-left corner, and may be outside it.
  float score = 1;       ///< The score is from 0 to 1. It is 1 if the model gives none.

  bool operator==(const Keypoint&) const = default;
};

/// A DetectedObject is one thing that a network has found.
struct DetectedObject {
  cv::Rect2f box;   ///< The box is in pixels from the image's top-left corner, and lies inside the image.
  float score = 0;  ///< The score is from 0 to 1.
  int classId = 0;  ///< The id is the class's number in the model.
  std::string className{};
  /// A body has 17 keypoints, in COCO's order. A face has five: its right eye, left eye and nose, and the right and
  /// left corners of its mouth. The list is empty if the model gives none.
  std::vector<Keypoint> keypoints{};

  bool operator==(const DetectedObject&) const = default;
};

/// A BoxLayout says how a network's output holds its boxes. docs/objects.md describes each.
enum class BoxLayout { Auto, Yolox, YoloxDecoded, Yolov5, Yolov8, YuNet };

/// ObjectOptions are for an `ObjectDetector` or a `PoseEstimator`. Those that are left empty come from the model.
struct ObjectOptions {
  std::optional<float> threshold{};    ///< The threshold is the lowest score that is reported.
  std::optional<float> overlap{};      ///< Two boxes of one class may have up to this intersection over union.
  std::optional<int> maxDetections{};  ///< Only this many of the best are reported.
  std::vector<std::string> classes{};  ///< Only these classes, given by name or number, are reported.
  std::optional<float> minSize{};      ///< A box is reported only if it is at least this many pixels high.
  std::optional<float> maxSize{};      ///< A box is reported only if it is at most this many pixels high.
  std::optional<int> tile{};           ///< Tiles of this many pixels a side are searched too, for small objects.

  BoxLayout layout = BoxLayout::Auto;   ///< The layout is needed only if the file does not show it.
  std::vector<std::string> names{};     ///< The names are those of all the model's classes, in its order.
  std::optional<PixelRange> pixels{};   ///< The range is the one that the model was trained on.
  std::optional<ColourOrder> order{};   ///< The order is the one that the model was trained on.
  std::optional<cv::Size> inputSize{};  ///< Pictures are fitted into this size.

  Precision precision = Precision::Fp16;
  std::optional<int> batch{};  ///< Up to this many frames, tiles or crops run together, rounded down to a power of 2.
  Executor executor = Executor::Auto;
  int framesInFlight = 64;  ///< This many frames may be submitted before one must be collected.
  bool timePasses = false;  ///< If this is set, `passTimes` gives each pass's time.
};

/// An ObjectDetector finds objects or faces with a network: YOLOX, one of Ultralytics' exports, or YuNet.
/// Frames that are submitted while others are in flight run together, which on a GPU is several times as fast.
class FRAGSIGHT_EXPORT ObjectDetector : public PipelineBase {
 public:
  /// This constructor throws, naming the option that would help, if it cannot tell how to use the model.
  ObjectDetector(const Context& context, const NetworkModel& model, const ObjectOptions& options = {});

  /// `detect` returns the objects in an 8-bit grey, BGR or BGRA image, best first. No frame may be in flight.
  std::vector<DetectedObject> detect(const cv::Mat& image);
  /// `detect` returns the objects in a grey, RGB or RGBA texture with values from 0 to 1.
  std::vector<DetectedObject> detect(const TextureView& texture);
  /// `detect` returns the objects in a frame that other pipelines may share.
  std::vector<DetectedObject> detect(const Frame& frame);
  /// `collect` waits for the objects of the oldest frame in flight.
  std::vector<DetectedObject> collect();
  /// `setThreshold` sets the lowest score to report, for frames that are submitted from now on.
  void setThreshold(float threshold);
};

}  // namespace fragsight
