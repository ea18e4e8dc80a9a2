#include <fragsight/associator.hpp>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "engine/fail.hpp"
#include "passes/identities/assignment.hpp"
#include "passes/identities/motion_model.hpp"

namespace fragsight {
namespace {

/// What was seen only once is most likely a false detection, and ends after this many seconds.
constexpr double kFirstMemory = 0.2;

struct Followed {
  int id;
  int classId;
  MotionModel model;
  double lastSeen;
  bool established = false;  ///< Whether it has been seen twice.
  bool hidden = false;       ///< Whether the last frame lacked it.
};

struct Sighting {
  int index;
  int classId;
  cv::Rect2f box;
  BoxNumbers numbers;
  float confidence;
  bool strong;
};

/// Where an object is expected, and what each detection near there would be worth as that object.
class Expectation {
 public:
  explicit Expectation(const Followed& object)
      : object_(object), box_(object.model.box()), numbers_(object.model.numbers()) {
    const BoxNumbers variances = object.model.variances();
    for (int i = 0; i < 4; ++i) weights_[i] = 1 / (kDegreesOfFreedom * variances[i]);
    const cv::Point2f spread(std::sqrt(variances[0]), std::sqrt(variances[1]));
    // An object whose place is vague explains any one detection less well.
    prior_ = 6 - std::log(1000 * spread.x / box_.width * spread.y / box_.height) - (object.hidden ? 0.5F : 0);
    reach_ = (cv::Point2f(box_.size()) * (object.established ? 1.F : 2.F)) + (3 * spread);
  }

  /// It is not positive for a detection that cannot be this object.
  [[nodiscard]] float gainOf(const Sighting& sighting) const {
    if (sighting.classId != object_.classId || std::abs(sighting.numbers[1] - numbers_[1]) > reach_.y) return 0;
    BoxNumbers errors{};
    float surprise = 1;
    for (int i = 0; i < 4; ++i) {
      errors[i] = std::abs(sighting.numbers[i] - numbers_[i]);
      surprise *= 1 + (errors[i] * errors[i] * weights_[i]);
    }
    const float shared = (box_ & sighting.box).area();
    const float overlap = shared / (box_.area() + sighting.box.area() - shared);
    const float doubt = (3 * (1 - sighting.confidence)) + (object_.hidden && !sighting.strong ? 1.F : 0.F);
    const float gain = prior_ - ((kDegreesOfFreedom + 1) / 2 * std::log(surprise)) + (5 * overlap) - doubt;
    if (gain > kLastResort || object_.hidden || !sighting.strong) return gain;
    // Sooner than begin an object right beside one that has just vanished, take it for a jump.
    const float jump = std::hypot(errors[0] / box_.width, errors[1] / box_.height) / (object_.established ? 1.F : 2.F);
    const float change =
        (errors[2] / (sighting.box.width + box_.width)) + (2 * errors[3] / (sighting.box.height + box_.height));
    return std::max(gain, kLastResort * (1 - jump - change));
  }

  [[nodiscard]] float left() const { return numbers_[0] - reach_.x; }
  [[nodiscard]] float right() const { return numbers_[0] + reach_.x; }

 private:
  /// Errors follow Student's t, whose long tails forgive a box that is wrong in one number.
  static constexpr float kDegreesOfFreedom = 4;
  static constexpr float kLastResort = 0.1F;

  const Followed& object_;
  cv::Rect2f box_;
  BoxNumbers numbers_;
  BoxNumbers weights_{};
  float prior_;
  cv::Point2f reach_;
};

float medianOf(std::vector<float>& values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

}  // namespace

class Associator::Impl {
 public:
  explicit Impl(const AssociatorOptions& options) : options(options) {}

  std::vector<std::optional<int>> update(std::span<const Observation> detections, double time,
                                         const std::optional<cv::Matx23f>& cameraMotion) {
    const std::vector<Sighting> sightings = sightingsOf(detections);
    std::erase_if(objects, [&](const Followed& object) {
      return object.hidden &&
             time - object.lastSeen > std::min(options.memory, object.established ? 1e30 : kFirstMemory);
    });
    for (Followed& object : objects) {
      object.model.predict(static_cast<float>(std::min(time - *lastTime, 3600.0)), object.hidden);
      if (cameraMotion) object.model.warp(*cameraMotion);
    }
    lastTime = time;
    std::vector<int> matches = match(sightings);
    if (!cameraMotion && shiftWithCrowd(sightings, matches)) matches = match(sightings);

    std::vector<std::optional<int>> ids(detections.size());
    for (std::size_t i = 0; i < matches.size(); ++i) {
      Followed& object = objects[i];
      object.hidden = matches[i] < 0;
      if (object.hidden) continue;
      const Sighting& sighting = sightings[matches[i]];
      object.model.correct(sighting.box, sighting.confidence, static_cast<float>(time - object.lastSeen));
      object.lastSeen = time;
      object.established = true;
      ids[sighting.index] = object.id;
    }
    for (std::size_t i = 0; i < detections.size(); ++i) {
      const auto& [box, score, classId] = detections[i];
      if (ids[i] || score < options.threshold || !isUsable(box)) continue;
      ids[i] = nextId_;
      objects.push_back({nextId_, classId, {box, std::clamp(score, 0.F, 1.F)}, time});
      nextId_ = (nextId_ + 1) % (std::numeric_limits<int>::max() - 1);
    }
    return ids;
  }

  AssociatorOptions options;
  std::vector<Followed> objects;
  std::optional<double> lastTime;

 private:
  static bool isUsable(const cv::Rect2f& box) { return std::min(box.width, box.height) >= 1e-5F; }

  /// They are in order from left to right.
  [[nodiscard]] std::vector<Sighting> sightingsOf(std::span<const Observation> detections) const {
    std::vector<Sighting> sightings;
    sightings.reserve(detections.size());
    for (int i = 0; i < std::ssize(detections); ++i) {
      const auto& [box, score, classId] = detections[i];
      if (isUsable(box))
        sightings.push_back({i, classId, box, numbersOf(box), std::clamp(score, 0.F, 1.F), score >= options.threshold});
    }
    std::ranges::sort(sightings, {}, [](const Sighting& one) { return std::pair(one.numbers[0], one.index); });
    return sightings;
  }

  /// Gives each object's sighting, or -1.
  [[nodiscard]] std::vector<int> match(std::span<const Sighting> sightings) const {
    std::vector<Pairing> pairings;
    pairings.reserve(2 * objects.size());
    for (int row = 0; row < std::ssize(objects); ++row) {
      const Expectation expected(objects[row]);
      auto near =
          std::ranges::lower_bound(sightings, expected.left(), {}, [](const Sighting& one) { return one.numbers[0]; });
      for (; near != sightings.end() && near->numbers[0] <= expected.right(); ++near) {
        if (const float gain = expected.gainOf(*near); gain > 0)
          pairings.push_back({row, static_cast<int>(near - sightings.begin()), gain});
      }
    }
    return bestAssignment(pairings, static_cast<int>(objects.size()), static_cast<int>(sightings.size()));
  }

  /// When most objects miss their predictions in the same way, the camera has moved. Says whether it could tell.
  bool shiftWithCrowd(std::span<const Sighting> sightings, std::span<const int> matches) {
    std::array<std::vector<float>, 2> errors;
    for (std::size_t i = 0; i < matches.size(); ++i) {
      if (matches[i] < 0 || objects[i].hidden || !objects[i].established) continue;
      for (const int axis : {0, 1})
        errors[axis].push_back(sightings[matches[i]].numbers[axis] - objects[i].model.numbers()[axis]);
    }
    if (errors[0].size() < 3) return false;
    constexpr float kTrust = 0.7F;
    const cv::Matx23f shift(1, 0, kTrust * medianOf(errors[0]), 0, 1, kTrust * medianOf(errors[1]));
    for (Followed& object : objects) object.model.warp(shift);
    return true;
  }

  int nextId_ = 0;
};

Associator::Associator(const AssociatorOptions& options) : impl_(std::make_unique<Impl>(options)) {
  setThreshold(options.threshold);
  requireRange("the memory in seconds", options.memory, 0, 3600);
}

Associator::Associator(const Associator& other) : impl_(std::make_unique<Impl>(*other.impl_)) {}

Associator& Associator::operator=(const Associator& other) {
  if (this != &other) *impl_ = *other.impl_;
  return *this;
}

Associator::~Associator() = default;

std::vector<std::optional<int>> Associator::update(std::span<const Observation> detections, double time,
                                                   const std::optional<cv::Matx23f>& cameraMotion) {
  requireRange("the time", time, -1e12, 1e12);
  if (time < impl_->lastTime.value_or(time)) {
    fail(ErrorKind::Argument, "the time has gone back from {} to {}; take a new associator for each video",
         *impl_->lastTime, time);
  }
  for (const auto& [box, score, classId] : detections) {
    for (const float number : {box.x, box.y, box.width, box.height}) requireRange("a box's number", number, -1e8, 1e8);
    requireRange("a score", score, -1e30, 1e30);
  }
  if (cameraMotion) {
    for (const float number : cameraMotion->val) requireRange("a number of the camera's motion", number, -1e8, 1e8);
    requireRange("the change of area in the camera's motion", cv::determinant(cameraMotion->get_minor<2, 2>(0, 0)),
                 0.01, 100);
  }
  return impl_->update(detections, time, cameraMotion);
}

void Associator::setThreshold(float threshold) {
  requireRange("the threshold", threshold, -1e30, 1e30);
  impl_->options.threshold = threshold;
}

int Associator::objects() const { return static_cast<int>(impl_->objects.size()); }

}  // namespace fragsight
