#include <fragsight/counter.hpp>

#include <map>
#include <opencv2/imgproc.hpp>
#include <set>
#include <utility>

#include "engine/fail.hpp"
#include "passes/common/opencv_geometry.hpp"
#include "passes/common/text.hpp"

namespace fragsight {
namespace {

/// A detector's box jitters by less than this part of its height.
constexpr float kClearance = 0.15F;

cv::Point2f footOf(const cv::Rect2f& box) { return {box.x + (box.width / 2), box.y + box.height}; }

template <typename Shape>
void checkNames(const std::vector<Shape>& shapes, const char* kind) {
  std::set<std::string> names;
  for (const Shape& shape : shapes) {
    if (shape.name.empty() || asText(shape.name) != shape.name)
      fail(ErrorKind::Argument, "a {} needs a name in UTF-8", kind);
    if (!names.insert(shape.name).second) fail(ErrorKind::Argument, "two {}s are called {}", kind, shape.name);
  }
}

void checkPoints(std::span<const cv::Point2f> points) {
  for (const cv::Point2f& point : points) {
    for (const float number : {point.x, point.y}) requireRange("a point's coordinate", number, -1e8, 1e8);
  }
}

bool liesBetweenEnds(const CountingLine& line, cv::Point2f point) {
  const cv::Point2f along = line.to - line.from;
  const float share = along.dot(point - line.from) / along.dot(along);
  return share >= 0 && share <= 1;
}

}  // namespace

class Counter::Impl {
 public:
  Impl(std::vector<CountingLine> lines, std::vector<Zone> zones, double memory);

  std::vector<Event> update(std::span<const IdentifiedBox> objects, double time);

 private:
  /// Where an object is with respect to one line or zone.
  struct Side {
    bool positive = false;  ///< It is the right of a line, or the inside of a zone.
    bool clear = false;     ///< Whether it has been well on this side since it came there.
    bool through = true;    ///< Whether it last went over the line between its ends.
    double since = 0;
  };
  struct Object {
    std::string className;
    cv::Point2f place;
    double lastSeen = 0;
    bool established = false;
    bool hidden = false;
    std::vector<Side> sides{};  ///< The lines' come before the zones'.
  };

  [[nodiscard]] float distanceFrom(std::size_t shape, cv::Point2f place) const;
  void move(const IdentifiedBox& seen, Object& object, double time, std::vector<Event>& events) const;
  void addStays(int id, const Object& object, Event::Type type, std::vector<Event>& events) const;

  std::vector<CountingLine> lines_;
  std::vector<Zone> zones_;
  double memory_;
  std::map<int, Object> objects_;
};

Counter::Impl::Impl(std::vector<CountingLine> lines, std::vector<Zone> zones, double memory)
    : lines_(std::move(lines)), zones_(std::move(zones)), memory_(memory) {
  requireRange("the memory in seconds", memory, 0, 3600);
  checkNames(lines_, "line");
  checkNames(zones_, "zone");
  for (const auto& [name, from, to] : lines_) {
    checkPoints(std::array{from, to});
    if (cv::norm(to - from) < 1e-6)
      fail(ErrorKind::Argument, "the line {} has no length; give it two different points", name);
  }
  for (const auto& [name, corners] : zones_) {
    checkPoints(corners);
    std::vector<cv::Point2f> hull;
    if (corners.size() >= 3) cv::convexHull(corners, hull);
    if (hull.size() < 3)
      fail(ErrorKind::Argument, "the zone {} has no area; give it three corners that are not in a line", name);
  }
}

float Counter::Impl::distanceFrom(std::size_t shape, cv::Point2f place) const {
  if (shape >= lines_.size())
    return static_cast<float>(cv::pointPolygonTest(zones_[shape - lines_.size()].corners, place, true));
  const cv::Point2f along = lines_[shape].to - lines_[shape].from;
  return static_cast<float>(along.cross(place - lines_[shape].from) / cv::norm(along));
}

void Counter::Impl::addStays(int id, const Object& object, Event::Type type, std::vector<Event>& events) const {
  for (std::size_t zone = 0; zone < zones_.size(); ++zone) {
    const Side& side = object.sides[lines_.size() + zone];
    if (!side.positive) continue;
    const bool lost = type == Event::Type::Left;
    events.push_back(
        {type, zones_[zone].name, id, object.className, object.lastSeen, object.lastSeen - side.since, lost});
  }
}

void Counter::Impl::move(const IdentifiedBox& seen, Object& object, double time, std::vector<Event>& events) const {
  const cv::Point2f place = footOf(seen.box);
  for (std::size_t shape = 0; shape < object.sides.size(); ++shape) {
    Side& side = object.sides[shape];
    const bool isLine = shape < lines_.size();
    const float distance = distanceFrom(shape, place);
    if (const float before = isLine ? distanceFrom(shape, object.place) : distance;
        before * distance <= 0 && before != distance)
      side.through =
          liesBetweenEnds(lines_[shape], object.place + ((place - object.place) * (before / (before - distance))));
    const bool clear = std::abs(distance) > kClearance * seen.box.height;
    // A point right on the line has not crossed it.
    const bool across = distance != 0 && (distance > 0) != side.positive;
    if (!across || !(side.clear || clear)) {
      side.clear = side.clear || clear;
      continue;
    }
    using enum Event::Type;
    if (!isLine) {
      events.push_back({side.positive ? Left : Entered, zones_[shape - lines_.size()].name, seen.id, seen.className,
                        time, side.positive ? time - side.since : 0});
    } else if (side.through) {
      events.push_back({side.positive ? Backward : Forward, lines_[shape].name, seen.id, seen.className, time});
    }
    side = {!side.positive, clear, side.through, time};
  }
  object.place = place;
}

std::vector<Event> Counter::Impl::update(std::span<const IdentifiedBox> objects, double time) {
  requireRange("the time", time, -1e12, 1e12);
  for (const IdentifiedBox& seen : objects) checkPoints(std::array{seen.box.tl(), seen.box.br()});
  std::vector<Event> events;
  std::erase_if(objects_, [&](const auto& entry) {
    const auto& [id, object] = entry;
    const bool ended = object.hidden && time - object.lastSeen > memory_;
    if (ended && object.established) addStays(id, object, Event::Type::Left, events);
    return ended;
  });
  for (auto& [id, object] : objects_) object.hidden = true;
  for (const IdentifiedBox& seen : objects) {
    const auto [entry, isNew] = objects_.try_emplace(seen.id, Object{seen.className, footOf(seen.box)});
    Object& object = entry->second;
    for (std::size_t shape = 0; isNew && shape < lines_.size() + zones_.size(); ++shape) {
      const float distance = distanceFrom(shape, object.place);
      object.sides.push_back({distance > 0, std::abs(distance) > kClearance * seen.box.height, true, time});
    }
    if (!isNew && !std::exchange(object.established, true)) addStays(seen.id, object, Event::Type::Entered, events);
    if (!isNew) move(seen, object, time, events);
    object.lastSeen = time;
    object.hidden = false;
  }
  return events;
}

Counter::Counter(std::vector<CountingLine> lines, std::vector<Zone> zones, double memory)
    : impl_(std::make_unique<Impl>(std::move(lines), std::move(zones), memory)) {}
Counter::Counter(const Counter& other) : impl_(std::make_unique<Impl>(*other.impl_)) {}
Counter::~Counter() = default;

Counter& Counter::operator=(const Counter& other) {
  if (this != &other) *impl_ = *other.impl_;
  return *this;
}

std::vector<Event> Counter::update(std::span<const IdentifiedBox> objects, double time) {
  return impl_->update(objects, time);
}

}  // namespace fragsight
