#pragma once

#include <fragsight/camera_motion.hpp>

#include "toolkit/following/detections.hpp"

namespace fragsight::viewer {

/// The viewer's identities, lines and zones. A frame may be analysed many times, as when a slider moves, and counts
/// once.
class Counting {
 public:
  Counting(const Context& context, following::Options options);

  [[nodiscard]] const following::Options& options() const { return options_; }
  [[nodiscard]] bool appliesTo(const Spec& spec) const {
    return options_.enabled() && following::givesDetections(spec);
  }

  /// `follows` if it comes straight after the last frame. Otherwise the objects and the counts start again.
  void nextFrame(double time, bool follows);
  /// Runs the pipeline, and gives the objects that have ids with their drawing.
  std::pair<Result, Drawing> run(Pipeline& pipeline, const TextureView& frame);
  void restart();

  void toggleIds() { options_.ids = !options_.ids; }
  /// Two points make a line, and more a zone. Throws, and changes nothing, if it has no extent.
  void addShape(const std::vector<cv::Point2f>& points);
  /// It takes the lines before the zones, and says whether there was one.
  bool removeShape();

 private:
  void takeShapes(const following::Options& options);

  following::Options options_;
  CameraMotion camera_;
  following::Follower before_;  ///< It has seen the frames before this one.
  std::optional<following::Follower> after_;
  std::optional<cv::Matx23f> motion_;
  double time_ = 0;
};

}  // namespace fragsight::viewer
