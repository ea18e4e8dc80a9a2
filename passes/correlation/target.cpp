#include "passes/correlation/target.hpp"

#include <algorithm>
#include <numbers>

#include "passes/correlation/size_filters.hpp"

namespace fragsight::correlation {
namespace {

// A likeness is multiplied by these. At the default threshold it takes 0.25 to go on, 0.36 to come back nearby, and
// from 0.75 down to 0.5 to turn up anywhere else; after a cut, 0.9. Chance seldom gives more than 0.4.
constexpr float kComingBack = 0.7F;
constexpr float kElsewhereAtOnce = 1 / 3.F;
constexpr float kElsewhereLater = 0.5F;
constexpr float kInAnotherScene = 0.28F;

constexpr float kMinContrast = 0.1F;

float ramp(float value, float from, float to) { return std::clamp((value - from) / (to - from), 0.F, 1.F); }

cv::Vec2f sidesOf(const Placement& placement) {
  return cv::Vec2d(cv::norm(placement.axes.col(0)), cv::norm(placement.axes.col(1)));
}

float aspectOf(const Placement& placement) { return sidesOf(placement)[0] / sidesOf(placement)[1]; }

}  // namespace

Target::Target(int slot, const Placement& placement, const Peak& own, const Thumbnail& scene)
    : slot_(slot),
      placement_(placement),
      firstAspect_(aspectOf(placement)),
      // No other frame will answer as well as the one that was learnt.
      usualResponse_(std::max(0.9F * own.response, 0.01F)),
      usualContrast_(0.9F * std::max(own.contrast, kMinContrast)),
      lastScene_(scene),
      sceneWhenSeen_(scene) {}

cv::Point2f Target::expectedPlace() const { return placement_.centre + 0.5F * velocity_; }
View Target::expectedView() const { return {placement_.at(expectedPlace()), slot_}; }
View Target::wideView() const { return {placement_.at(expectedPlace()), slot_, true}; }

std::vector<View> Target::nextTiles(cv::Size frame, int count) {
  constexpr std::array kZooms{1.F, 1 / std::numbers::sqrt2_v<float>, 1.F, std::numbers::sqrt2_v<float>};
  const cv::Matx22f axes = placement_.axes * kZooms.at(sweeps_ % kZooms.size());
  // The tiles lie along the object's own sides, so the frame is measured in tiles along those.
  const cv::Matx22f tile = axes * (4.F * kSearchedCells / kObjectCells);
  const cv::Matx22f toTiles = tile.inv();
  const cv::Point2f middle = cv::Point2f(cv::Size2f(frame)) / 2;
  const auto extent = [&](int axis) {
    return 2 * ((std::abs(toTiles(axis, 0)) * middle.x) + (std::abs(toTiles(axis, 1)) * middle.y));
  };
  const cv::Size grid(std::max(cvCeil(extent(0)), 1), std::max(cvCeil(extent(1)), 1));
  const auto offset = [&](int axis, int index, int all) {
    return static_cast<float>(extent(axis) * (((index + 0.5) / all) - 0.5));
  };
  std::vector<View> tiles;
  for (; nextTile_ < grid.area() && std::ssize(tiles) < count; ++nextTile_) {
    const cv::Point2f place(offset(0, nextTile_ % grid.width, grid.width),
                            offset(1, nextTile_ / grid.width, grid.height));
    tiles.push_back({{middle + tile * place, axes}, slot_, true});
  }
  if (nextTile_ >= grid.area()) {
    nextTile_ = 0;
    ++sweeps_;
  }
  return tiles;
}

void Target::noteScene(const Thumbnail& scene) {
  // A quick pan is no cut. Coming back takes more, since among many scenes some are alike by chance.
  constexpr float kCut = 0.7F;
  constexpr float kSameScene = 0.9F;
  sceneChanged_ = (sceneChanged_ || scene.dot(lastScene_) < kCut) && scene.dot(sceneWhenSeen_) < kSameScene;
  lastScene_ = scene;
}

float Target::plausibility(cv::Point2f place) const {
  if (sceneChanged_) return kInAnotherScene;
  const auto lost = static_cast<float>(std::min(framesLost_, 30));
  // While the object is merely hidden, what matches elsewhere is a look-alike. That grows less likely with time.
  const float elsewhere = std::lerp(kElsewhereLater, kElsewhereAtOnce, std::exp(-lost / 8));
  const double spread = ((1.5 + (0.1 * lost)) * placement_.size()) + cv::norm(velocity_);
  const double distance = cv::norm(place - expectedPlace()) / spread;
  return std::lerp(elsewhere, isLost() ? kComingBack : 1.F, static_cast<float>(std::exp(-distance * distance / 2)));
}

Sighting Target::weigh(const View& view, std::span<const Peak> peaks, float pull) const {
  if (peaks.empty()) return {view.placement};
  const cv::Matx22f toObject = view.placement.axes.inv();
  const Peak best = std::ranges::max(peaks, {}, [&](const Peak& peak) {
    const cv::Point2f offset = toObject * (peak.place - view.placement.centre);
    return peak.score() * std::exp(-pull * offset.dot(offset));
  });
  const float shape = std::clamp(best.response / usualResponse_, 0.F, 1.2F);
  // A shape that goes on as it was needs no colours, which a shadow changes at once.
  const float withoutColours = isLost() || sceneChanged_ ? 0.3F : std::lerp(0.3F, 1.F, ramp(shape, 0.6F, 0.9F));
  // Many places have the right colours, so those mostly count when they are missing.
  const float colours = std::lerp(withoutColours, 1.F, ramp(best.contrast, 0, usualContrast_));
  // Only a very clear patch of them speaks for the object by itself, as when it is blurred.
  const float clearPatch = sceneChanged_ ? 0 : 0.7F * std::max(best.contrast - 0.6F, 0.F);
  const float likeness = (shape * colours) + clearPatch;
  return {view.placement.at(best.place), best.response, best.contrast, likeness,
          std::min(likeness * plausibility(best.place), 1.F)};
}

float Target::learningRate(const Sighting& sighting) { return ramp(sighting.likeness, 0.35F, 0.85F); }

cv::Vec2f Target::believedSteps(const Sighting& sighting, cv::Vec2f steps) const {
  constexpr float kMinSide = 6;
  constexpr float kMaxSide = 30'000;
  constexpr float kMaxStretch = 3;
  steps *= ramp(sighting.response / usualResponse_, 0.5F, 1);
  const Placement next = resized(sighting.placement, steps);
  float scale = (steps[0] + steps[1]) / 2;
  // Swinging limbs change the aspect back and forth, so it is followed more slowly.
  float aspect = 0.5F * (steps[0] - steps[1]) / 2;
  const float stretch = aspectOf(next) / firstAspect_;
  const float shorter = std::min(sidesOf(next)[0], sidesOf(next)[1]);
  if (scale < 0 ? shorter < kMinSide : shorter > kMaxSide) scale = 0;
  if (aspect < 0 ? stretch < 1 / kMaxStretch : stretch > kMaxStretch) aspect = 0;
  return {scale + aspect, scale - aspect};
}

Target::Learning Target::learnFrom(const Sighting& sighting, float rate) {
  constexpr int kWidePeriod = 4;
  ++framesLearnt_;
  const float gain = rate * std::max(0.05F, 1 / static_cast<float>(framesLearnt_ + 2));
  usualResponse_ = std::lerp(usualResponse_, std::max(sighting.response, 0.01F), gain);
  usualContrast_ = std::lerp(usualContrast_, std::max(sighting.contrast, kMinContrast), gain);
  if (framesLearnt_ % kWidePeriod == 0) return Learning::Both;
  // While it looks as it did, every second frame is enough.
  return framesLearnt_ % 2 == 1 && sighting.response > 0.9F * usualResponse_ ? Learning::None : Learning::Near;
}

void Target::moveTo(const Placement& placement) {
  velocity_ = isLost() ? cv::Point2f() : placement.centre - placement_.centre;
  placement_ = placement;
  framesLost_ = nextTile_ = sweeps_ = 0;
  sceneWhenSeen_ = lastScene_;
  sceneChanged_ = false;
}

void Target::lose() {
  framesLost_ = std::min(framesLost_ + 1, 1'000'000);
  velocity_ *= 0.5F;
}

}  // namespace fragsight::correlation
