#pragma once

#include <deque>
#include <optional>

#include "apps/cli/outputs.hpp"

namespace fragsight::cli {

/// Takes sources through a detector to the outputs, in order, reading the next frame while the GPU works.
class Runner {
 public:
  /// `drawings` may be null. A video or camera stops after `mostFrames`.
  Runner(Detector& detector, ResultWriter& results, DrawingWriter* drawings, int mostFrames)
      : detector_(detector), results_(results), drawings_(drawings), mostFrames_(mostFrames) {}

  /// True if every source was read to its end. Ctrl-C ends the run after the frames under way.
  bool run(std::span<const media::Source> sources);

 private:
  struct Frame {
    const media::Source* source;
    int index;
    double framesPerSecond;
    cv::Mat image;
  };
  /// What was wrong with the source, or nothing.
  std::string feed(const media::Source& source);
  void finishUntil(std::size_t inFlight);

  Detector& detector_;
  ResultWriter& results_;
  DrawingWriter* drawings_;
  int mostFrames_;
  std::deque<Frame> inFlight_;
};

}  // namespace fragsight::cli
