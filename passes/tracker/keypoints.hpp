#pragma once

#include <memory>
#include <vector>

#include <fragsight/tracker.hpp>

#include "engine/workspace.hpp"

namespace fragsight {

class KeypointFinder {
 public:
  static constexpr std::size_t kMost = 16384;

  virtual ~KeypointFinder() = default;
  /// The strongest `kMost`, strongest first, as a `KeypointSource` describes them.
  virtual std::vector<cv::KeyPoint> find(const cv::Mat& grey, const engine::Texture& integral) = 0;
};

/// Maxima of the Hessian's determinant with their dominant orientation, after SURF's detector, as GL passes.
std::unique_ptr<KeypointFinder> makeHessianFinder(engine::Workspace& workspace);

/// Checks and orders what the source gives.
std::unique_ptr<KeypointFinder> makeSourceFinder(KeypointSource source);

}  // namespace fragsight
