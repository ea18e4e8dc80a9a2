#pragma once

#include <deque>
#include <map>

#include <fragsight/associator.hpp>

namespace fragsight::following {

/// Says what to hide in each frame of a video, from the detections before and after it.
class HiddenRegions {
 public:
  /// An object is hidden for `hold` seconds before and after it is seen, and through gaps of three times that.
  explicit HiddenRegions(double hold);

  /// How many seconds of later frames must have been added before a frame's regions are known.
  [[nodiscard]] double lookAhead() const { return 3 * hold_; }
  /// Times must not go back.
  void add(double time, std::span<const Observation> detections);
  /// It forgets what only earlier frames need.
  std::vector<cv::Rect2f> at(double time);

 private:
  struct Sighting {
    double time;
    cv::Rect2f box;
    double before;  ///< This is the time of the frame before, which is hidden too however slow the camera is.
    double after;
  };
  using Path = std::deque<Sighting>;

  void addRegions(const Path& path, double time, std::vector<cv::Rect2f>& regions) const;
  [[nodiscard]] cv::Rect2f extrapolated(const Path& path, std::size_t from, double time) const;

  double hold_;
  Associator associator_;
  std::map<int, Path> paths_;
  std::optional<double> last_;
};

}  // namespace fragsight::following
