#include "toolkit/drawing/drawing.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <opencv2/core/check.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"
#include "passes/common/opencv_geometry.hpp"

namespace fragsight {
namespace {

constexpr int kFractionBits = 4;

/// A BGR picture, or one plane of a video's.
struct Canvas {
  cv::Mat pixels;
  cv::Size picture;
  int shrink = 1;  ///< The picture has this many pixels each way to one of `pixels`.
  std::function<cv::Scalar(const cv::Scalar& bgr)> ink = std::identity();

  [[nodiscard]] int unit() const { return std::max(1, std::min(picture.width, picture.height) / 600); }
};

/// OpenCV counts from the first pixel's centre, in fixed point.
cv::Point fixedPoint(cv::Point2f place) { return (place - cv::Point2f(0.5F, 0.5F)) * (1 << kFractionBits); }

void renderShape(const Label& label, Canvas& canvas) {
  const int unit = canvas.unit();
  const double fontScale = 0.4 * unit;
  const cv::Point anchor = label.anchor;
  const cv::Size plate =
      cv::getTextSize(label.text, cv::FONT_HERSHEY_SIMPLEX, fontScale, unit, nullptr) + cv::Size(4, 5) * unit;
  const cv::Point corner(std::max(0, std::min(anchor.x - unit, canvas.picture.width - plate.width)),
                         std::max(0, std::min(anchor.y, canvas.picture.height) - plate.height));
  cv::rectangle(canvas.pixels, cv::Rect(corner / canvas.shrink, plate / canvas.shrink), canvas.ink(label.colour),
                cv::FILLED);
  if (canvas.shrink > 1) return;  // The letters are finer than chroma.
  cv::putText(canvas.pixels, label.text, corner + cv::Point(2 * unit, plate.height - 3 * unit),
              cv::FONT_HERSHEY_SIMPLEX, fontScale, canvas.ink({}), unit, cv::LINE_AA);
}

void renderShape(const Polyline& line, Canvas& canvas) {
  const float unit = std::max(1.F, static_cast<float>(std::min(canvas.picture.width, canvas.picture.height)) / 600);
  const int thickness = divideUp(std::max(1, cvFloor(line.thickness * unit)), canvas.shrink);
  std::vector<cv::Point2f> places = line.points;
  for (cv::Point2f& place : places) place /= canvas.shrink;
  const cv::Point margin(thickness + 1, thickness + 1);
  const cv::Rect bounds = cv::boundingRect(places);
  const cv::Rect area = cv::Rect(bounds.tl() - margin, bounds.br() + margin) & cv::Rect({}, canvas.pixels.size());
  if (area.empty()) return;
  std::vector<cv::Point> points(places.size());
  std::ranges::transform(places, points.begin(),
                         [&](cv::Point2f point) { return fixedPoint(point - cv::Point2f(area.tl())); });
  const cv::Mat below = canvas.pixels(area);
  cv::Mat outlined = line.opacity < 1 ? below.clone() : below;
  cv::polylines(outlined, points, line.closed, canvas.ink(line.colour), thickness, cv::LINE_AA, kFractionBits);
  if (line.opacity < 1) cv::addWeighted(outlined, line.opacity, below, 1 - line.opacity, 0, below);
}

void renderShape(const Dot& dot, Canvas& canvas) {
  const int radius = cvRound(dot.radius * static_cast<float>(canvas.unit() << kFractionBits)) / canvas.shrink;
  cv::circle(canvas.pixels, fixedPoint(dot.centre / canvas.shrink), radius, canvas.ink(dot.colour), cv::FILLED,
             cv::LINE_AA, kFractionBits);
}

void renderShape(const Ranking& ranking, Canvas& canvas) {
  for (int rank = 0; rank < std::min<int>(3, ranking.entries.size()); ++rank) {
    const auto& [name, score] = ranking.entries[rank];
    renderShape(Label{fmt::format("{} {:.2f}", name, score), cv::Point(5, 19 + 16 * rank) * canvas.unit(),
                      rank == 0 ? kGreen : cv::Scalar::all(210)},
                canvas);
  }
}

void renderAll(const Drawing& drawing, Canvas canvas) {
  for (const Shape& shape : drawing) std::visit([&](const auto& one) { renderShape(one, canvas); }, shape);
}

}  // namespace

cv::Mat colourCopy(const cv::Mat& image) {
  cv::Mat picture = image.clone();
  if (image.channels() == 1) cv::cvtColor(image, picture, cv::COLOR_GRAY2BGR);
  return picture;
}

void render(const Drawing& drawing, cv::Mat& picture) {
  if (picture.empty()) fail(ErrorKind::Argument, "the picture to draw on is empty");
  if (picture.type() != CV_8UC3 || picture.dims != 2)
    fail(ErrorKind::Argument, "the picture to draw on is {}; convert it to 8-bit BGR",
         cv::typeToString(picture.type()));
  renderAll(drawing, {picture, picture.size()});
}

void render(const Drawing& drawing, YuvImage& picture) {
  const auto inkFor = [fromBgr = cv::Matx34d(picture.colour.fromBgr())](int plane) {
    return [=](const cv::Scalar& bgr) { return cv::Scalar((fromBgr * cv::Vec4d(bgr[0], bgr[1], bgr[2], 1))[plane]); };
  };
  renderAll(drawing, {picture.luma(), picture.size, 1, inkFor(0)});
  // OpenCV smooths lines only in pictures of one, three or four channels.
  std::array<cv::Mat, 2> planes;
  cv::split(picture.chroma(), planes.data());
  for (int i = 0; i < 2; ++i) renderAll(drawing, {planes.at(i), picture.size, 2, inkFor(1 + i)});
  cv::merge(planes.data(), 2, picture.chroma());
}

}  // namespace fragsight
