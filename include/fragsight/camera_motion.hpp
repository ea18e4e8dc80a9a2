#pragma once

#include <memory>
#include <optional>
#include <span>

#include <fragsight/context.hpp>
#include <fragsight/frame.hpp>

namespace fragsight {

/// CameraMotion measures on the GPU how a video's background moves from frame to frame, for an `Associator`. It keeps
/// the frames of each `FrameInfo::stream` apart.
class FRAGSIGHT_EXPORT CameraMotion {
 public:
  explicit CameraMotion(const Context& context, Executor executor = Executor::Auto);
  CameraMotion(CameraMotion&& other) noexcept;
  CameraMotion& operator=(CameraMotion&& other) noexcept;
  ~CameraMotion();

  /// `submit` starts a frame, which a detector may share. Any number may be in flight.
  void submit(const Frame& frame);
  /// `collect` waits for the oldest frame in flight, and returns the shift, turn and zoom that lead from the pixels of
  /// its stream's frame before to its own. It ignores what lies in the `objects`. It returns nothing for a first frame,
  /// a background without texture, or a move of more than 7% of the longer side.
  std::optional<cv::Matx23f> collect(std::span<const cv::Rect2f> objects = {});
  /// `forget` makes the stream's next frame a first one, and frees its memory.
  void forget(int stream);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
