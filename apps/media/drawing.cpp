#include "apps/media/drawing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace fragsight::media {
namespace {

constexpr int kFractionBits = 4;

std::vector<cv::Point> cornersOf(const Limb& limb) {
  const cv::Point2f axis = limb.to - limb.from;
  const cv::Point2f side = cv::Point2f(-axis.y, axis.x) * (limb.width / 2 / cv::norm(axis));
  std::vector<cv::Point> corners;
  for (const cv::Point2f corner : {limb.from + side, limb.to + side, limb.to - side, limb.from - side})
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

}  // namespace

cv::Mat colourCopy(const cv::Mat& image) {
  cv::Mat picture = image.clone();
  if (image.channels() == 1) cv::cvtColor(image, picture, cv::COLOR_GRAY2BGR);
  return picture;
}

void drawDetections(cv::Mat& picture, std::span<const Detection> detections) {
  const cv::Scalar green(80, 230, 40);
  const int unit = std::max(1, std::min(picture.cols, picture.rows) / 600);
  const double fontScale = 0.4 * unit;
  // Worst first, so that the best lie on top.
  for (std::size_t rank = detections.size(); rank-- > 0;) {
    const cv::Rect box = detections[rank].box;
    const std::string label = fmt::format("{:.2f}", detections[rank].score);
    const cv::Size tag =
        cv::getTextSize(label, cv::FONT_HERSHEY_SIMPLEX, fontScale, unit, nullptr) + cv::Size(4, 5) * unit;
    const cv::Point corner(std::max(0, std::min(box.x - unit, picture.cols - tag.width)),
                           std::max(0, box.y - tag.height));
    cv::rectangle(picture, box, green, 2 * unit);
    cv::rectangle(picture, cv::Rect(corner, tag), green, cv::FILLED);
    cv::putText(picture, label, corner + cv::Point(2 * unit, tag.height - 3 * unit), cv::FONT_HERSHEY_SIMPLEX,
                fontScale, cv::Scalar(0, 0, 0), unit, cv::LINE_AA);
  }
}

void drawLimbs(cv::Mat& picture, std::span<const Limb> limbs) {
  const std::vector<bool> hidden = lieUnderBetterOnes(limbs, picture.size());
  const int unit = std::max(1, std::min(picture.cols, picture.rows) / 400);
  for (std::size_t rank = limbs.size(); rank-- > 0;) {
    const Limb& limb = limbs[rank];
    std::vector<cv::Point> corners = cornersOf(limb);
    const double strength = limb.score / limbs.front().score;
    const double warmth = std::clamp(2 * strength - 0.6, 0.0, 1.0);
    const cv::Scalar colour(255 * (1 - 2 * warmth), 230 * std::min(1.0, 2.2 - 2 * warmth), 510 * warmth);

    const cv::Point margin(2 * unit, 2 * unit);
    const cv::Rect bounds = cv::boundingRect(corners);
    const cv::Rect area =
        cv::Rect(bounds.tl() / (1 << kFractionBits) - margin, bounds.br() / (1 << kFractionBits) + margin) &
        cv::Rect({}, picture.size());
    if (area.empty()) continue;
    for (cv::Point& corner : corners) corner -= area.tl() * (1 << kFractionBits);
    cv::Mat outlined = picture(area).clone();
    cv::polylines(outlined, corners, true, colour, unit, cv::LINE_AA, kFractionBits);
    const double opacity = hidden[rank] ? 0.15 : std::clamp(3 * strength * strength, 0.25, 1.0);
    cv::addWeighted(outlined, opacity, picture(area), 1 - opacity, 0, picture(area));
  }
}

}  // namespace fragsight::media
