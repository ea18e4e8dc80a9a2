#pragma once

#include <array>
#include <vector>

#include "passes/tracker/patch.hpp"
#include "passes/tracker/rectifier.hpp"

namespace fragsight {

struct Alignment {
  Pose pose = Pose::eye();
  float share = 0;                       ///< Of the first view's patches, those that were seen in their place.
  float distinctness = 0;                ///< Their sum of it.
  std::vector<cv::Point2f> confirmed{};  ///< Their centres, in the straightened view.
};

/// What an object looked like when it was added, straightened and cut into patches. Every pose is refined against it,
/// so errors do not add up.
class FirstView {
 public:
  /// Throws if the quad cannot be tracked, and says why.
  FirstView(Rectifier& frame, const Quad& quad);

  /// From a guess that is within about a tenth of the object's size.
  [[nodiscard]] Alignment align(Rectifier& frame, const Pose& guess) const;
  /// Whether the object is seen at that point of the first view, and not something in front of it.
  [[nodiscard]] bool shows(const Alignment& alignment, cv::Point2f point) const;

  /// The part of the quad that the first frame held.
  [[nodiscard]] const Quad& outline() const { return outline_; }
  /// The most that an alignment can have.
  [[nodiscard]] float distinctness() const;

 private:
  struct Level {
    int reach = 0;
    cv::Size size;
    cv::Matx33d toStraight;  ///< From its pixels, margin included.
    std::vector<ViewPatch> patches;
  };

  [[nodiscard]] Level cutLevel(Rectifier& frame, int reduction, int reach, int spacing) const;
  [[nodiscard]] Alignment refine(Rectifier& frame, const Level& level, const Pose& guess) const;

  Quad outline_;
  cv::Size straightSize_;
  cv::Matx33d fromStraight_;
  cv::Matx33d toStraight_;
  Level coarse_;
  Level fine_;
};

}  // namespace fragsight
