#pragma once

#include "apps/viewer/feed.hpp"
#include "passes/core/pipeline.hpp"
#include "toolkit/batch/bound_input.hpp"

namespace fragsight::viewer {

/// What a user's shader gets beside the frame: the time, the mouse, further pictures, and a picture's full depth.
class ShaderInputs {
 public:
  /// Throws if one of the files cannot be read.
  explicit ShaderInputs(const std::map<std::string, std::string>& paths);

  /// Throws if the pipeline lacks one of the inputs.
  void check(const Pipeline& pipeline) const;
  void setMouse(cv::Point2f position, bool down);
  /// A new picture has come.
  void forgetPicture() { deep_.reset(); }

  /// Whether time passes on a still picture.
  [[nodiscard]] bool clockRuns() const { return clockRuns_; }
  void runClock(bool runs);
  /// When a still picture is next to be run for a later time.
  [[nodiscard]] Clock::time_point nextTick() const;
  void tick();
  [[nodiscard]] double clock() const { return clock_; }

  /// Hands the pipeline all that it takes, and returns the frame to run. `number` is the frame's in its input.
  Frame prepare(Pipeline& pipeline, const CapturedFrame& captured, const TextureView& texture, int number, double time);

 private:
  std::vector<batch::BoundInput> bound_;
  std::optional<Mouse> mouse_;
  std::optional<Mouse> dragged_;  ///< This is the mouse as it last was with its button down.
  std::optional<cv::Mat> deep_;   ///< It holds an empty picture if the file has no more than the frame.
  bool clockRuns_ = true;
  double clock_ = 0;
  Clock::time_point lastTick_ = Clock::now();
};

}  // namespace fragsight::viewer
