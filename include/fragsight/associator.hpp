#pragma once

#include <memory>
#include <opencv2/core/types.hpp>
#include <optional>
#include <span>
#include <vector>

#include <fragsight/error.hpp>

namespace fragsight {

/// An Observation is one detection, from any detector.
struct Observation {
  cv::Rect2f box;
  float score = 1;  ///< The score is a probability or an SVM's margin. Either way, 1 or more is certain.
  int classId = 0;  ///< A detection can continue only an object of the same class.
};

/// AssociatorOptions say when objects begin and end.
struct AssociatorOptions {
  float threshold = 0.6F;  ///< A detection with a lower score can continue an object, and cannot begin one.
  double memory = 1.5;     ///< An object ends once it has been missed, and unseen for this many seconds.
};

/// An Associator follows the objects of one video through its detections, and gives each an id. It needs no device.
class FRAGSIGHT_EXPORT Associator {
 public:
  explicit Associator(const AssociatorOptions& options = {});
  Associator(const Associator& other);
  Associator& operator=(const Associator& other);
  ~Associator();

  /// `update` takes all of a frame's detections, and returns the id of each. Ids count from 0. A detection has none if
  /// its score is below the threshold and it continues no object, or if its box is empty.
  ///
  /// `time` is in seconds, and must not go back. `cameraMotion` leads from the last frame's pixels to this one's, as
  /// `CameraMotion` gives it. Without it, the camera is taken to move as most of the objects seem to.
  std::vector<std::optional<int>> update(std::span<const Observation> detections, double time,
                                         const std::optional<cv::Matx23f>& cameraMotion = {});
  /// `setThreshold` sets the lowest score that can begin an object, from the next frame on.
  void setThreshold(float threshold);
  /// `objects` returns how many objects have begun and not yet ended.
  [[nodiscard]] int objects() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
