#pragma once

#include <fragsight/hog_model.hpp>
#include <fragsight/object_detector.hpp>

namespace fragsight {

/// A PeopleModel finds the people for MoveNet. The empty one stands for `HogModel::people`.
using PeopleModel = std::variant<std::monostate, HogModel, NetworkModel>;

/// A PoseEstimator gives 17 keypoints for each person. Its model is MoveNet, which looks at a crop around each person
/// that a detector finds, or one of Ultralytics' pose exports, which finds the people itself.
class FRAGSIGHT_EXPORT PoseEstimator : public PipelineBase {
 public:
  /// The options are those of whichever model finds the people, and a person's score is that model's.
  PoseEstimator(const Context& context, const NetworkModel& model, const PeopleModel& detector = {},
                const ObjectOptions& options = {});

  /// `estimate` returns the people in an 8-bit grey, BGR or BGRA image, best first. No frame may be in flight.
  std::vector<DetectedObject> estimate(const cv::Mat& image);
  /// `estimate` returns the people in a grey, RGB or RGBA texture with values from 0 to 1.
  std::vector<DetectedObject> estimate(const TextureView& texture);
  /// `estimate` returns the people in a frame that other pipelines may share.
  std::vector<DetectedObject> estimate(const Frame& frame);
  /// With boxes, `estimate` returns a person for each, whose score is the mean of the keypoints'. It needs MoveNet.
  std::vector<DetectedObject> estimate(const Frame& frame, std::span<const cv::Rect2f> boxes);
  /// `collect` waits for the people of the oldest frame in flight.
  std::vector<DetectedObject> collect();
  /// `setThreshold` sets the lowest score of a person to report, for frames that are submitted from now on.
  void setThreshold(float threshold);
};

}  // namespace fragsight
