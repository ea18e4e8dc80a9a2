#include "apps/media/drawing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <opencv2/imgproc.hpp>

namespace fragsight::media {
namespace {

constexpr int kFractionBits = 4;

int unitOf(const cv::Mat& picture) { return std::max(1, std::min(picture.cols, picture.rows) / 600); }

/// Above the anchor and to its right, as far as the picture allows.
void drawTag(cv::Mat& picture, const std::string& label, cv::Point anchor, const cv::Scalar& colour) {
  const int unit = unitOf(picture);
  const double fontScale = 0.4 * unit;
  const cv::Size tag =
      cv::getTextSize(label, cv::FONT_HERSHEY_SIMPLEX, fontScale, unit, nullptr) + cv::Size(4, 5) * unit;
  const cv::Point corner(std::max(0, std::min(anchor.x - unit, picture.cols - tag.width)),
                         std::max(0, std::min(anchor.y, picture.rows) - tag.height));
  cv::rectangle(picture, cv::Rect(corner, tag), colour, cv::FILLED);
  cv::putText(picture, label, corner + cv::Point(2 * unit, tag.height - 3 * unit), cv::FONT_HERSHEY_SIMPLEX, fontScale,
              cv::Scalar(0, 0, 0), unit, cv::LINE_AA);
}

std::vector<cv::Point> cornersOf(const Limb& limb) {
  std::vector<cv::Point> corners;
  for (const cv::Point2f corner : outlineOf(limb))
    corners.emplace_back((corner - cv::Point2f(0.5F, 0.5F)) * (1 << kFractionBits));
  return corners;
}

/// One bar answers at several sizes and angles, and drawn alike those would bury it.
std::vector<bool> lieUnderBetterOnes(std::span<const Limb> limbs, cv::Size picture) {
  cv::Mat_<uchar> covered(picture, 0);
  std::vector<bool> hidden;
  for (const Limb& limb : limbs) {
    cv::LineIterator axis(covered, limb.from, limb.to);
    int under = 0;
    for (int i = 0; i < axis.count; ++i, ++axis) under += **axis;
    hidden.push_back(3 * under > axis.count);
    if (!hidden.back()) cv::fillConvexPoly(covered, cornersOf(limb), 1, cv::LINE_8, kFractionBits);
  }
  return hidden;
}

/// With x to the right, y down and z towards the viewer.
cv::Matx33f rotationOf(const Face& face) {
  const auto about = [](int axis, float degrees) {
    const int from = (axis + 1) % 3;
    const int to = (axis + 2) % 3;
    const float radians = degrees * static_cast<float>(CV_PI / 180);
    cv::Matx33f turn = cv::Matx33f::eye();
    turn(from, from) = turn(to, to) = std::cos(radians);
    turn(to, from) = std::sin(radians);
    turn(from, to) = -std::sin(radians);
    return turn;
  };
  return about(2, face.roll) * about(0, face.pitch.value_or(0)) * about(1, -face.yaw);
}

}  // namespace

HeadAxes axesOf(const Face& face) {
  const float side = std::max(face.box.width, face.box.height);
  const cv::Point2f centre = (face.box.tl() + face.box.br()) / 2;
  const cv::Matx33f head = rotationOf(face);
  const auto tip = [&](int axis, float length) {
    return centre + cv::Point2f(head(0, axis), head(1, axis)) * (side * length);
  };
  return {centre, tip(0, 0.4F), tip(1, -0.4F), tip(2, 0.8F)};
}

Quad outlineOf(const Limb& limb) {
  const cv::Point2f axis = limb.to - limb.from;
  const cv::Point2f side = cv::Point2f(-axis.y, axis.x) * (limb.width / 2 / cv::norm(axis));
  return {limb.from + side, limb.to + side, limb.to - side, limb.from - side};
}

std::vector<Ink> inksOf(std::span<const Limb> limbs, cv::Size picture) {
  if (limbs.empty()) return {};
  const std::vector<bool> hidden = lieUnderBetterOnes(limbs, picture);
  std::vector<Ink> inks;
  for (const Limb& limb : limbs) {
    const double strength = limb.score / limbs.front().score;
    const double warmth = std::clamp(2 * strength - 0.6, 0.0, 1.0);
    const cv::Scalar colour(255 * (1 - 2 * warmth), 230 * std::min(1.0, 2.2 - 2 * warmth), 510 * warmth);
    const double opacity = hidden[inks.size()] ? 0.15 : std::clamp(3 * strength * strength, 0.25, 1.0);
    inks.push_back({colour, opacity});
  }
  return inks;
}

cv::Scalar colourOf(const Track& track) {
  const std::array<cv::Scalar, 6> colours{
      {{80, 230, 40}, {0, 200, 255}, {255, 190, 60}, {230, 110, 255}, {90, 130, 255}, {220, 240, 120}}};
  return track.state == TrackState::Lost ? cv::Scalar::all(170) : colours[track.id % colours.size()];
}

std::string labelOf(const Track& track) {
  if (track.state == TrackState::Lost) return fmt::format("#{} lost", track.id);
  return fmt::format("#{} {:.2f}", track.id, track.confidence);
}

std::vector<int> bestFirst(const Scene& scene) {
  std::vector<int> order(scene.scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int category) { return -scene.scores[category]; });
  return order;
}

cv::Mat colourCopy(const cv::Mat& image) {
  cv::Mat picture = image.clone();
  if (image.channels() == 1) cv::cvtColor(image, picture, cv::COLOR_GRAY2BGR);
  return picture;
}

void drawDetections(cv::Mat& picture, std::span<const Detection> detections) {
  const int unit = unitOf(picture);
  // Worst first, so that the best lie on top.
  for (std::size_t rank = detections.size(); rank-- > 0;) {
    const cv::Rect box = detections[rank].box;
    cv::rectangle(picture, box, kGreen, 2 * unit);
    drawTag(picture, fmt::format("{:.2f}", detections[rank].score), box.tl(), kGreen);
  }
}

void drawFaces(cv::Mat& picture, std::span<const Face> faces) {
  std::vector<Detection> boxes(faces.size());
  std::ranges::transform(faces, boxes.begin(), [](const Face& face) { return Detection{face.box, face.score}; });
  drawDetections(picture, boxes);
  for (const Face& face : faces) {
    const int thickness = std::max(1, cvRound(std::max(face.box.width, face.box.height) / 50));
    const auto [centre, left, crown, ahead] = axesOf(face);
    cv::line(picture, centre, left, kRed, thickness, cv::LINE_AA);
    cv::line(picture, centre, crown, kGreen, thickness, cv::LINE_AA);
    cv::arrowedLine(picture, centre, ahead, kYellow, thickness, cv::LINE_AA, 0, 0.2);
  }
}

void drawLimbs(cv::Mat& picture, std::span<const Limb> limbs) {
  const std::vector<Ink> inks = inksOf(limbs, picture.size());
  const int unit = std::max(1, std::min(picture.cols, picture.rows) / 400);
  for (std::size_t rank = limbs.size(); rank-- > 0;) {
    const Limb& limb = limbs[rank];
    std::vector<cv::Point> corners = cornersOf(limb);
    const auto& [colour, opacity] = inks[rank];

    const cv::Point margin(2 * unit, 2 * unit);
    const cv::Rect bounds = cv::boundingRect(corners);
    const cv::Rect area =
        cv::Rect(bounds.tl() / (1 << kFractionBits) - margin, bounds.br() / (1 << kFractionBits) + margin) &
        cv::Rect({}, picture.size());
    if (area.empty()) continue;
    for (cv::Point& corner : corners) corner -= area.tl() * (1 << kFractionBits);
    cv::Mat outlined = picture(area).clone();
    cv::polylines(outlined, corners, true, colour, unit, cv::LINE_AA, kFractionBits);
    cv::addWeighted(outlined, opacity, picture(area), 1 - opacity, 0, picture(area));
  }
}

void drawTracks(cv::Mat& picture, std::span<const Track> tracks) {
  const int unit = unitOf(picture);
  const auto exact = [](cv::Point2f point) { return cv::Point(point * (1 << kFractionBits)); };
  for (const Track& track : tracks) {
    const bool lost = track.state == TrackState::Lost;
    const cv::Scalar colour = colourOf(track);
    const auto dot = [&](cv::Point2f centre, int radius) {
      cv::circle(picture, exact(centre), radius * unit << kFractionBits, colour, cv::FILLED, cv::LINE_AA,
                 kFractionBits);
    };
    std::vector<cv::Point> corners(track.quad.size());
    std::ranges::transform(track.quad, corners.begin(), exact);
    cv::polylines(picture, corners, true, colour, lost ? unit : 2 * unit, cv::LINE_AA, kFractionBits);
    if (!lost) dot(track.quad[0], 5);
    for (const cv::Point2f keypoint : track.keypoints) dot(keypoint, 2);
    const cv::Point top = *std::ranges::min_element(track.quad, {}, &cv::Point2f::y);
    drawTag(picture, labelOf(track), top - cv::Point(0, 5 * unit), colour);
  }
}

void drawScene(cv::Mat& picture, const Scene& scene, std::span<const std::string> categories) {
  const std::vector<int> order = bestFirst(scene);
  for (int rank = 0; rank < std::min<int>(3, order.size()); ++rank) {
    drawTag(picture, fmt::format("{} {:.2f}", categories[order[rank]], scene.scores[order[rank]]),
            cv::Point(5, 19 + 16 * rank) * unitOf(picture), rank == 0 ? kGreen : cv::Scalar::all(210));
  }
}

}  // namespace fragsight::media
