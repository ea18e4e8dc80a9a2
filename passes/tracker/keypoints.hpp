#pragma once

#include <memory>
#include <vector>

#include <fragsight/tracker.hpp>

#include "engine/workspace.hpp"

namespace fragsight {

/// Finds a frame's keypoints, while the host does other work between the two calls.
class KeypointFinder {
 public:
  static constexpr std::size_t kMost = 16384;

  virtual ~KeypointFinder() = default;
  /// Both must stay as they are until `finish`.
  virtual void start(const cv::Mat& grey, const engine::Texture& integral) = 0;
  /// The strongest `kMost`, strongest first, as a `KeypointSource` describes them.
  virtual std::vector<cv::KeyPoint> finish() = 0;
};

/// Maxima of the Hessian's determinant with their dominant orientation, after SURF's detector, as GL passes.
std::unique_ptr<KeypointFinder> makeHessianFinder(engine::Workspace& workspace);

/// Checks and orders what the source gives.
std::unique_ptr<KeypointFinder> makeSourceFinder(KeypointSource source);

}  // namespace fragsight
