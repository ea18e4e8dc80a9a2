#pragma once

#include "passes/tracker/grey_frame.hpp"
#include "passes/tracker/integral.hpp"
#include "passes/tracker/keypoints.hpp"
#include "passes/tracker/target.hpp"

namespace fragsight {

/// The paper's method. All objects share a frame's keypoints, their features, and its one GL-CUDA switch.
class KeypointTracker {
 public:
  /// The options must outlive it.
  KeypointTracker(engine::Workspace& workspace, const TrackerOptions& options, std::optional<int> cudaDevice);

  /// Throws if the object does not suit keypoints, and says why.
  Target add(const Frame& frame, int id, const Quad& quad);
  /// `last` has every object's track in the frame before, whichever method follows it.
  void track(const Frame& frame, std::span<Target* const> targets, std::span<const Track> last);
  /// The times of the work outside GL since the last call.
  std::vector<PassTime> collectTimes();

 private:
  [[nodiscard]] bool sumsOnHost() const;
  void load(const Frame& frame);
  void withKeypoints(const std::function<void()>& meanwhile, const std::function<void(std::span<const Sample>)>& work);

  engine::Workspace* workspace_;
  const TrackerOptions* options_;
  GreyFrame frame_;
  IntegralImage integral_;
  std::unique_ptr<KeypointFinder> finder_;
  std::unique_ptr<Booster> booster_;
  HostTimer timer_;
  Rectifier rectifier_;
  cv::Size size_;
};

}  // namespace fragsight
