#pragma once

#include <optional>

#include "passes/correlation/tracker.hpp"
#include "passes/tracker/target.hpp"

namespace fragsight {

/// The parallelogram that is nearest to the quad.
correlation::Placement placementOf(const Quad& quad);

/// One object, with what keypoints and the filter know of it. In each frame, it says what each of them is to do, and
/// which of them is right: `keypointWork`, `filterWork`, `decide`, and then `report`.
class TrackedObject {
 public:
  using Search = correlation::FilterTracker::Search;
  using Update = correlation::FilterTracker::Update;

  /// Requires at least one of the two targets. `outline` is the part of the quad that the filter has learnt.
  TrackedObject(int id, const Quad& quad, const Quad& outline, std::optional<Target> keypoints,
                std::optional<correlation::Target> filter);

  /// Null if keypoints are not to be used in this frame.
  Target* keypointWork();
  /// Empty if the filter is not needed in this frame.
  std::optional<Search> filterWork();
  /// Takes the filter's sighting, and says what the filter is to learn.
  std::optional<Update> decide(const correlation::Sighting& sighting, float threshold);
  void report();

  [[nodiscard]] const Track& track() const { return track_; }
  [[nodiscard]] const std::optional<correlation::Target>& filter() const { return filter_; }
  /// Where it is, unless it is lost.
  [[nodiscard]] correlation::Placement placement() const { return placementAt(track_.homography); }

 private:
  enum class Source { Keypoints, Filter, Neither };

  /// It is 0 unless they have found the object in this frame.
  [[nodiscard]] float keypointConfidence() const;
  [[nodiscard]] bool isFlat() const;
  [[nodiscard]] correlation::Placement placementAt(const Pose& pose) const;
  void straightenFilter();
  /// What the filter does in a frame that keypoints have won.
  std::optional<Update> besideKeypoints(correlation::Sighting sighting, const correlation::Placement& seen);

  Quad quad_;
  Quad outline_;
  std::optional<Target> keypoints_;
  std::optional<correlation::Target> filter_;
  Track track_;
  Pose toUnitSquare_;  ///< It leads from the first view to the square that the filter's placement carries.
  Source source_ = Source::Keypoints;
  float filterConfidence_ = 0;
  bool usedKeypoints_ = false;
  int credit_ = 6;  ///< It grows while keypoints are sure of the object. Without any, they are only tried now and then.
  unsigned frames_ = 0;
};

}  // namespace fragsight
