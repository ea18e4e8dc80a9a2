#pragma once

#include <memory>
#include <opencv2/core/types.hpp>
#include <span>
#include <string>
#include <vector>

#include <fragsight/error.hpp>

namespace fragsight {

/// A CountingLine is crossed forward towards the right-hand side of one who walks from `from` to `to` on the screen.
struct CountingLine {
  std::string name;
  cv::Point2f from;
  cv::Point2f to;
};

/// A Zone is a polygon of three corners or more.
struct Zone {
  std::string name;
  std::vector<cv::Point2f> corners;
};

/// An IdentifiedBox is a detection with the id that an `Associator` gave it.
/// A `Counter` takes it to be at the middle of its box's lower edge.
struct IdentifiedBox {
  int id = 0;
  cv::Rect2f box;
  std::string className{};
};

/// An Event is something that an object did at a line or a zone.
struct Event {
  enum class Type { Forward, Backward, Entered, Left };

  Type type = Type::Forward;
  std::string place;  ///< The place is the name of the line or the zone.
  int id = 0;
  std::string className{};
  double time = 0;    ///< The time is that of the first frame on the new side.
  double dwell = 0;   ///< An object that has left was in the zone for this many seconds.
  bool lost = false;  ///< An object that has ended inside a zone has left it, at the time when it was last seen.

  bool operator==(const Event&) const = default;
};

/// A Counter watches the objects of one video at lines and zones. It needs no device.
///
/// An object counts as soon as it is across. It counts there again only after it has been clear of the line or the
/// zone's edge, by 15% of its height, so one that stands on a line counts once. What is seen only once never counts.
class FRAGSIGHT_EXPORT Counter {
 public:
  /// This constructor throws if a name is used twice, or a shape has no extent. An object ends once it has been unseen
  /// for `memory` seconds, which should be the same as for the `Associator`.
  Counter(std::vector<CountingLine> lines, std::vector<Zone> zones, double memory = 1.5);
  Counter(const Counter& other);
  Counter& operator=(const Counter& other);
  ~Counter();

  /// `update` takes all of a frame's objects and its time in seconds, and returns the events since the last frame.
  std::vector<Event> update(std::span<const IdentifiedBox> objects, double time);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
