#pragma once

#include <memory>

#include "passes/common/host_timer.hpp"
#include "passes/tracker/first_view.hpp"
#include "passes/tracker/sample_selector.hpp"

namespace fragsight {

/// One object that keypoints follow. In each frame: `follow`, and with the booster open, `vote` and `settle`.
class Target {
 public:
  struct Observation {
    Rectifier* frame;
    std::span<const Sample> keypoints;
    std::span<const Track> lastTracks;  ///< Of all objects.
  };

  /// Requires an open booster. Throws if the object has too few keypoints.
  Target(int id, const Quad& quad, FirstView view, Booster& booster, std::span<const Sample> keypoints,
         const TrackerOptions& options);

  void vote(std::span<const Sample> keypoints);
  /// Looks where the object is expected. This needs no keypoints, so it overlaps with the GPU's work on them.
  void follow(Rectifier& frame);
  /// Decides where the object is, and if it is found, learns from it.
  void settle(const Observation& observation, float threshold, HostTimer& timer);

  /// Has a lost object sought there in the next frame.
  void expectAt(const Pose& pose) { lead_ = pose; }

  [[nodiscard]] const Track& track() const { return track_; }

 private:
  struct PoseCandidate {
    Alignment alignment;
    std::vector<Match> verified;
    float confidence = 0;
    bool leaps = false;
  };

  [[nodiscard]] PoseCandidate weigh(Alignment alignment, const Votes& votes) const;
  /// Never on another tracked object, which must be a look-alike.
  [[nodiscard]] std::optional<Pose> consensusBeside(std::vector<Match> matches, std::span<const Track> tracks) const;
  /// Whether both the patches and the classifiers mostly agree with it, so that RANSAC has nothing to add.
  [[nodiscard]] static bool isBeyondDoubt(const PoseCandidate& followed, std::span<const Match> best, float threshold);
  /// Between the followed pose and the keypoints' own.
  [[nodiscard]] PoseCandidate choose(Rectifier& frame, const Votes& votes, const PoseCandidate& followed,
                                     const Pose& consensus, float threshold) const;
  void report(const Pose& pose, std::span<const Match> verified);

  Quad quad_;
  FirstView view_;
  SampleSelector sampleSelector_;
  std::unique_ptr<Booster::Bank> bank_;
  float proofNeeded_ = 0;
  Track track_;
  Pose lead_ = Pose::eye();  ///< Where to look next. It follows a glimpse too, which is not enough to report.
  cv::Point2f velocity_;
  Alignment followed_;
};

}  // namespace fragsight
