#pragma once

#include <array>
#include <opencv2/core/types.hpp>

// This folder gives detections their identities. A `MotionModel` predicts each object's box, `bestAssignment` pairs
// those with the detections, and `CameraMotion` measures on the GPU how the picture has moved. A `Counter` turns the
// objects' paths into events. docs/counting.md gives the method.
namespace fragsight {

/// A box's centre, width and height.
using BoxNumbers = std::array<float, 4>;

inline BoxNumbers numbersOf(const cv::Rect2f& box) {
  return {box.x + (box.width / 2), box.y + (box.height / 2), box.width, box.height};
}

/// A Kalman filter of constant velocity for each of a box's four numbers. Its noise goes by the box's size and by real
/// time, so one setting serves any resolution and any frame rate.
class MotionModel {
 public:
  /// `confidence` is from 0 to 1.
  MotionModel(const cv::Rect2f& box, float confidence);

  /// A hidden object keeps its size, which its last sightings saw shrink.
  void predict(float seconds, bool hidden);
  /// Follows a move of the camera.
  void warp(const cv::Matx23f& motion);
  /// `unseen` is the time since the last correction.
  void correct(const cv::Rect2f& box, float confidence, float unseen);

  [[nodiscard]] BoxNumbers numbers() const { return {axes_[0].value, axes_[1].value, axes_[2].value, axes_[3].value}; }
  [[nodiscard]] cv::Rect2f box() const;
  /// They are those of the next sure detection's numbers.
  [[nodiscard]] BoxNumbers variances() const;

 private:
  struct Axis {
    float value = 0;
    float velocity = 0;
    float variance = 0;
    float covariance = 0;
    float velocityVariance = 0;
  };

  std::array<Axis, 4> axes_;
};

}  // namespace fragsight
