#include "passes/tracker/first_view.hpp"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "engine/fail.hpp"
#include "passes/common/opencv_geometry.hpp"
#include "passes/tracker/outline.hpp"
#include "passes/tracker/warp_fit.hpp"

namespace fragsight {
namespace {

constexpr int kViewSide = ViewPatch::kSide;
constexpr float kMinSide = 16;
constexpr std::size_t kMinPatches = 4;
/// Correlations: under the first a patch has no say, and from the second on it counts as seen.
constexpr float kDoubtful = 0.5F;
constexpr float kConvincing = 0.7F;

/// Large objects are reduced, so that aligning any takes the same time.
cv::Size straightSizeOf(const Quad& outline) {
  constexpr double kMaxArea = 112 * 112;
  const cv::Size2d sides = sidesOf(outline);
  const double zoom = std::min(1.0, std::sqrt(kMaxArea / sides.area()));
  const auto even = [&](double side) { return 2 * std::clamp(cvRound(side * zoom / 2), 16, 160); };
  return {even(sides.width), even(sides.height)};
}

/// From 0 for an edge, which any edge resembles, to 1 for a patch that is firm both ways.
float distinctnessOf(const cv::Matx22f& firmness) { return 4 * static_cast<float>(cv::determinant(firmness)); }

/// The part of it that must be in the frame.
cv::Rect2f coreOf(const ViewPatch& patch) {
  constexpr float kHalf = kViewSide / 2.F - 1;
  return {patch.centre().x - kHalf, patch.centre().y - kHalf, 2 * kHalf, 2 * kHalf};
}

bool isInFrame(const Pose& toFrame, const cv::Rect2f& box, cv::Size frame) {
  const cv::Rect2f whole(cv::Point2f(-1, -1), cv::Size2f(frame + cv::Size(1, 1)));
  return std::ranges::all_of(quadOf(box), [&](cv::Point2f corner) { return whole.contains(carry(toFrame, corner)); });
}

}  // namespace

FirstView::FirstView(Rectifier& frame, const Quad& quad)
    : outline_(visiblePart(quad, frame.frame(), kMinSide)),
      straightSize_(straightSizeOf(outline_)),
      fromStraight_(
          cv::getPerspectiveTransform(quadOf({cv::Point2f(-0.5F, -0.5F), cv::Size2f(straightSize_)}), outline_)),
      toStraight_(fromStraight_.inv()),
      coarse_(cutLevel(frame, 2, 6, 8)),
      fine_(cutLevel(frame, 1, 0, 9)) {
  if (fine_.patches.size() < kMinPatches) {
    fail(ErrorKind::Argument, "the object is too plain to track: it has next to no texture; take in more of it");
  }
}

FirstView::Level FirstView::cutLevel(Rectifier& frame, int reduction, int reach, int spacing) const {
  const int margin = reach + 4;
  const cv::Size inner = straightSize_ / reduction;
  Level level{reach,
              inner + cv::Size(2 * margin, 2 * margin),
              enlargement(reduction) * translation(cv::Point(-margin, -margin)),
              {}};
  const Pose toFrame = fromStraight_ * level.toStraight;
  const cv::Mat_<float> view = frame.view(toFrame, level.size);
  const cv::Size room = inner - cv::Size(kViewSide, kViewSide);
  const cv::Size gaps((room.width + spacing - 1) / spacing, (room.height + spacing - 1) / spacing);
  for (int row = 0; row <= gaps.height; ++row) {
    for (int column = 0; column <= gaps.width; ++column) {
      const auto patch =
          ViewPatch::cut(view, {margin + room.width * column / gaps.width, margin + room.height * row / gaps.height});
      if (patch && isInFrame(toFrame, coreOf(*patch), frame.frame())) level.patches.push_back(*patch);
    }
  }
  return level;
}

Alignment FirstView::refine(Rectifier& frame, const Level& level, const Pose& guess) const {
  constexpr float kTolerance = 0.5F;  // In the level's pixels.
  const Pose toFrame = guess * fromStraight_ * level.toStraight;
  const cv::Mat_<float> view = frame.view(toFrame, level.size);
  const auto radius =
      static_cast<float>(std::max(straightSize_.width, straightSize_.height) / (2 * level.toStraight(0, 0)));
  const Pose fromUnit = translation(cv::Point2d(level.size.width - 1, level.size.height - 1) / 2) *
                        cv::Matx33d::diag({radius, radius, 1});
  const Pose toUnit = fromUnit.inv();

  std::vector<Displacement> displacements;
  displacements.reserve(level.patches.size());
  const bool allInFrame = isInFrame(toFrame, cv::Rect2f({}, cv::Size2f(level.size)), frame.frame());
  for (const ViewPatch& patch : level.patches) {
    if (!allInFrame && !isInFrame(toFrame, coreOf(patch), frame.frame())) continue;
    const auto [shift, correlation] = patch.find(view, level.reach);
    if (correlation <= kDoubtful) continue;
    displacements.push_back(
        {carry(toUnit, patch.centre()), shift / radius, patch.firmness(), (correlation - kDoubtful) / (1 - kDoubtful)});
  }
  const Pose unitToFirst = fromStraight_ * level.toStraight * fromUnit;
  const auto perspectiveOf = [](const Pose& pose) { return cv::Vec2d(pose(2, 0), pose(2, 1)) / pose(2, 2); };
  const Pose warp =
      fitWarp(displacements, kTolerance / radius, perspectiveOf(guess * unitToFirst) - perspectiveOf(unitToFirst));

  Alignment alignment{guess * unitToFirst * warp * unitToFirst.inv()};
  if (!isPlausible(alignment.pose, outline_)) return {guess};
  for (const auto& [place, shift, firmness, weight] : displacements) {
    const cv::Point2f from = place;
    const cv::Vec2f miss = (place + shift - cv::Vec2f(carry(warp, from))) * radius;
    if (weight >= (kConvincing - kDoubtful) / (1 - kDoubtful) && miss.dot(firmness * miss) < 0.5) {
      alignment.confirmed.push_back(carry(level.toStraight * fromUnit, from));
      alignment.distinctness += distinctnessOf(firmness);
    }
  }
  // A homography fits any few patches, and these are searched for, so at half size a handful is never the whole.
  alignment.share = static_cast<float>(alignment.confirmed.size()) /
                    static_cast<float>(std::max<std::size_t>(level.patches.size(), level.reach > 0 ? 20 : 1));
  return alignment;
}

Alignment FirstView::align(Rectifier& frame, const Pose& guess) const {
  constexpr int kMaxRounds = 3;
  constexpr float kCoarseTrust = 0.75F;
  if (!isPlausible(guess, outline_)) return {guess};
  const Alignment rough = refine(frame, coarse_, guess);
  const bool roughlySeen = rough.confirmed.size() >= kMinPatches;
  Alignment alignment{roughlySeen ? rough.pose : guess};
  for (int round = 0; round < kMaxRounds; ++round) {
    const Pose last = alignment.pose;
    alignment = refine(frame, fine_, last);
    const float pixel = zoomAt(last * fromStraight_, cv::Point2f(cv::Size2f(straightSize_)) / 2);
    if (gapBetween(carry(last, outline_), carry(alignment.pose, outline_)) < 0.5F * pixel) break;
  }
  if (alignment.confirmed.size() < kMinPatches) alignment = {roughlySeen ? rough.pose : guess};
  // Blur spares the coarse patches. Chance favours them too, as they are few and are searched for widely.
  if (roughlySeen) {
    alignment.share = std::max(alignment.share, kCoarseTrust * rough.share);
    alignment.distinctness = std::max(alignment.distinctness, kCoarseTrust * rough.distinctness);
  }
  return alignment;
}

float FirstView::distinctness() const {
  float sum = 0;
  for (const ViewPatch& patch : fine_.patches) sum += distinctnessOf(patch.firmness());
  return sum;
}

bool FirstView::shows(const Alignment& alignment, cv::Point2f point) const {
  const cv::Point2f straight = carry(toStraight_, point);
  const auto isNear = [&](cv::Point2f centre) {
    return std::max(std::abs(centre.x - straight.x), std::abs(centre.y - straight.y)) <= 0.7F * kViewSide;
  };
  // One patch is not enough: it may be seen though half of it is covered.
  const auto seen = std::ranges::count_if(alignment.confirmed, isNear);
  if (seen == 0 || !cv::Rect2f({}, cv::Size2f(straightSize_)).contains(straight)) return false;
  const cv::Point2f margin = carry(fine_.toStraight, cv::Point2f());
  return 4 * seen >= 3 * std::ranges::count_if(fine_.patches,
                                               [&](const ViewPatch& patch) { return isNear(patch.centre() + margin); });
}

}  // namespace fragsight
