#pragma once

#include "passes/correlation/position_filters.hpp"
#include "passes/correlation/scene.hpp"

namespace fragsight::correlation {

/// What speaks for an object's being at a place.
struct Sighting {
  Placement placement;
  float response = 0;
  float contrast = 0;
  float likeness = 0;    ///< It is about 1 if the object looks as it has of late.
  float confidence = 0;  ///< This is the likeness, less what the distance from the expected place takes off.
};

/// What the host knows of one object: where it is, how it moves, and how strongly its models usually answer to it.
class Target {
 public:
  enum class Learning { None, Near, Both };

  /// `own` is the peak that the object gave in the view from which it was learnt.
  Target(int slot, const Placement& placement, const Peak& own, const Thumbnail& scene);

  [[nodiscard]] int slot() const { return slot_; }
  [[nodiscard]] const Placement& placement() const { return placement_; }
  [[nodiscard]] bool isLost() const { return framesLost_ > 0; }

  /// The near view in which it is expected in the next frame.
  [[nodiscard]] View expectedView() const;
  /// The wide view around that place.
  [[nodiscard]] View wideView() const;
  /// Up to `count` further wide views. Calls go on through the frame, and then through it again at other sizes.
  std::vector<View> nextTiles(cv::Size frame, int count);

  /// Comes before a frame's peaks are weighed.
  void noteScene(const Thumbnail& scene);
  /// The best of a near view's peaks. `pull` says how much those in the view's middle are favoured.
  [[nodiscard]] Sighting weigh(const View& view, std::span<const Peak> peaks, float pull) const;
  /// How readily it is believed to be there, from 0 to 1.
  [[nodiscard]] float plausibility(cv::Point2f place) const;

  /// How much may be learnt from the sighting, from 0 to 1.
  [[nodiscard]] static float learningRate(const Sighting& sighting);
  /// The part of a measured change of size that is believed.
  [[nodiscard]] cv::Vec2f believedSteps(const Sighting& sighting, cv::Vec2f steps) const;
  /// Returns which of the position filters are due to learn too.
  Learning learnFrom(const Sighting& sighting, float rate);

  /// It was seen there in this frame.
  void moveTo(const Placement& placement);
  /// Its sides change, and its middle stays.
  void reshape(const cv::Matx22f& axes) { placement_.axes = axes; }
  void lose();

 private:
  [[nodiscard]] cv::Point2f expectedPlace() const;

  int slot_;
  Placement placement_;
  float firstAspect_;
  cv::Point2f velocity_;
  float usualResponse_;
  float usualContrast_;
  int framesLearnt_ = 0;
  int framesLost_ = 0;
  int nextTile_ = 0;
  int sweeps_ = 0;
  Thumbnail lastScene_;
  Thumbnail sceneWhenSeen_;
  bool sceneChanged_ = false;
};

}  // namespace fragsight::correlation
