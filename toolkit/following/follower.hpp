#pragma once

#include <cmath>
#include <deque>
#include <map>

#include <fragsight/associator.hpp>
#include <fragsight/counter.hpp>

#include "passes/core/shapes.hpp"

// This folder is what batches, the viewer and `associate` share of identities and counting. A `Follower` takes one
// stream's detections, a `Summary` adds up its events, and detections.hpp joins them to any pipeline.
namespace fragsight::following {

/// docs/counting.md describes these.
struct Options {
  bool ids = false;
  std::vector<CountingLine> lines{};
  std::vector<Zone> zones{};
  double memory = AssociatorOptions().memory;
  std::optional<double> weakThreshold{};

  [[nodiscard]] bool counts() const { return !lines.empty() || !zones.empty(); }
  [[nodiscard]] bool enabled() const { return ids || counts(); }
};

/// These take what follows --line and --zone, and throw if it is not that.
CountingLine parseLine(const std::string& typed);
Zone parseZone(const std::string& typed);
/// The flags that give those lines and zones, as a shell takes them.
std::string flagsFor(const Options& options);

struct Detection {
  Observation seen;
  std::string className;
};

/// What came of one frame.
struct Followed {
  std::vector<std::size_t> kept{};  ///< These are the places of the detections that have an id.
  std::vector<int> ids{};
  std::vector<Event> events{};
  Drawing overlay{};  ///< It has the trails, the lines and the zones, if they were asked for.
};

/// Rounds seconds as results hold them.
inline double microseconds(double seconds) { return std::round(seconds * 1e6) / 1e6; }

cv::Scalar colourOfId(int id);

/// A copy goes on by itself.
class Follower {
 public:
  Follower(const Options& options, bool draws);

  /// A time before the last one counts as that.
  Followed follow(std::span<const Detection> detections, float threshold, double time,
                  const std::optional<cv::Matx23f>& cameraMotion);
  /// The objects keep their ids, and the counts start again.
  void setShapes(const Options& options);

 private:
  using Trail = std::deque<std::pair<double, cv::Point2f>>;

  void extendTrails(std::span<const IdentifiedBox> objects, const std::optional<cv::Matx23f>& cameraMotion,
                    Drawing& overlay);
  void drawCounts(Drawing& overlay);

  Options options_;
  Associator associator_;
  Counter counter_;
  bool draws_;
  double time_ = std::numeric_limits<double>::lowest();
  std::map<int, Trail> trails_;
  std::map<std::pair<std::string, Event::Type>, int> counts_;
};

}  // namespace fragsight::following
