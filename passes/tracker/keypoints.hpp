#pragma once

#include <memory>
#include <vector>

#include <fragsight/tracker.hpp>

#include "engine/workspace.hpp"

namespace fragsight {

class KeypointFinder {
 public:
  static constexpr std::size_t kMaxCount = 16384;

  virtual ~KeypointFinder() = default;
  /// The GPU may go on with it while the host does other work. Both images must stay as they are until `finish`.
  /// Only a `KeypointSource` reads `grey`.
  virtual void start(const cv::Mat& grey, const engine::Texture& integral) = 0;
  /// Whether `finish` will run more passes on the integral image. This may wait for the GPU.
  virtual bool needsIntegralAgain() { return false; }
  /// The strongest `kMaxCount`, strongest first, as a `KeypointSource` describes them.
  virtual std::vector<cv::KeyPoint> finish() = 0;

  std::vector<cv::KeyPoint> find(const cv::Mat& grey, const engine::Texture& integral) {
    start(grey, integral);
    return finish();
  }
};

/// Maxima of the Hessian's determinant with their dominant orientation, after SURF's detector, as GL passes.
std::unique_ptr<KeypointFinder> makeHessianFinder(engine::Workspace& workspace);

/// Checks and orders what the source gives.
std::unique_ptr<KeypointFinder> makeSourceFinder(KeypointSource source);

}  // namespace fragsight
