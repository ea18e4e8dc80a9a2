#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include <fragsight/evaluation.hpp>

#include "passes/common/text.hpp"
#include "toolkit/labels/truth.hpp"

namespace fragsight::evaluation {
namespace {

/// Drawn this much larger and then reduced, since OpenCV's small type is ragged.
constexpr int kSupersampling = 3;
const cv::Size kSize(1200, 600);
const cv::Scalar kInk = cv::Scalar::all(40);
const cv::Scalar kFaintInk = cv::Scalar::all(105);
const cv::Scalar kGrid = cv::Scalar::all(222);
const cv::Scalar kLine(170, 95, 20);
const cv::Scalar kShade(250, 238, 226);
const cv::Scalar kMark(20, 95, 220);

struct Axis {
  const char* title;
  std::vector<double> ticks;
  bool logarithmic = false;
  bool percent = true;

  /// From 0 to 1. What is beyond the axis lies at its end.
  [[nodiscard]] double place(double value) const {
    value = std::clamp(value, ticks.front(), ticks.back());
    if (logarithmic) return std::log(value / ticks.front()) / std::log(ticks.back() / ticks.front());
    return (value - ticks.front()) / (ticks.back() - ticks.front());
  }
  [[nodiscard]] std::string label(double value) const {
    const std::string below = logarithmic && value == ticks.front() ? "<" : "";
    return below + (percent ? fmt::format("{:g}%", 100 * value) : fmt::format("{:g}", value));
  }
};

/// `align` is the part of the text's width that lies left of `place`, which is at half its height.
void write(cv::Mat& picture, const std::string& text, cv::Point2d place, double align, const cv::Scalar& colour = kInk,
           double size = 0.5) {
  const int thickness = cvRound(size * 2.4 * kSupersampling);
  const cv::Size extent = cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, size * kSupersampling, thickness, nullptr);
  cv::putText(picture, text, place * kSupersampling + cv::Point2d(-align * extent.width, 0.45 * extent.height),
              cv::FONT_HERSHEY_SIMPLEX, size * kSupersampling, colour, thickness, cv::LINE_AA);
}

void dot(cv::Mat& picture, cv::Point2d place) {
  cv::circle(picture, place * kSupersampling, 8 * kSupersampling, cv::Scalar::all(255), cv::FILLED, cv::LINE_AA);
  cv::circle(picture, place * kSupersampling, 6 * kSupersampling, kMark, cv::FILLED, cv::LINE_AA);
}

class Panel {
 public:
  Panel(cv::Mat picture, double left, Axis across, Axis up)
      : picture_(std::move(picture)), area_(left, 80, 480, 410), across_(std::move(across)), up_(std::move(up)) {}

  [[nodiscard]] cv::Point2d at(cv::Point2d value) const {
    return {area_.x + area_.width * across_.place(value.x), area_.br().y - area_.height * up_.place(value.y)};
  }

  void shade(std::span<const cv::Point2d> outline) { cv::fillPoly(picture_, pixelsOf(outline), kShade); }

  void stroke(std::span<const cv::Point2d> values, const cv::Scalar& colour, double width) {
    cv::polylines(picture_, pixelsOf(values), false, colour, cvRound(width * kSupersampling), cv::LINE_AA);
  }

  void frame(const std::string& title) {
    const cv::Point2d low(across_.ticks.front(), up_.ticks.front());
    const cv::Point2d high(across_.ticks.back(), up_.ticks.back());
    for (const double x : across_.ticks) {
      stroke({{{x, low.y}, {x, high.y}}}, kGrid, 0.7);
      write(picture_, across_.label(x), at({x, low.y}) + cv::Point2d(0, 18), 0.5, kFaintInk, 0.45);
    }
    for (const double y : up_.ticks) {
      stroke({{{low.x, y}, {high.x, y}}}, kGrid, 0.7);
      write(picture_, up_.label(y), at({low.x, y}) - cv::Point2d(12, 0), 1, kFaintInk, 0.45);
    }
    stroke({{{low.x, high.y}, low, {high.x, low.y}}}, kFaintInk, 0.7);
    write(picture_, title, {area_.x + area_.width / 2, 30}, 0.5, kInk, 0.68);
    write(picture_, across_.title, {area_.x + area_.width / 2, area_.br().y + 43}, 0.5);
    write(picture_, up_.title, area_.tl() - cv::Point2d(54, 23), 0);
  }

 private:
  [[nodiscard]] std::vector<std::vector<cv::Point>> pixelsOf(std::span<const cv::Point2d> values) const {
    std::vector<cv::Point> pixels;
    for (const cv::Point2d& value : values) pixels.emplace_back(at(value) * kSupersampling);
    pixels.erase(std::ranges::unique(pixels).begin(), pixels.end());
    return {pixels};
  }

  cv::Mat picture_;
  cv::Rect2d area_;
  Axis across_;
  Axis up_;
};

/// The steps that AP is the area under.
void drawPrecision(cv::Mat& picture, const DetectionCurve& curve,
                   const std::optional<ThresholdSuggestion>& suggestion) {
  const std::vector<double> fifths{0, 0.2, 0.4, 0.6, 0.8, 1};
  Panel panel(picture, 80, {"Recall", fifths}, {"Precision", fifths});
  std::vector<cv::Point2d> steps;
  double best = 0;
  for (std::size_t i = curve.points().size(); i-- > 0;) {
    best = std::max(best, curve.points()[i].precision());
    steps.emplace_back(curve.recall(curve.points()[i]), best);
    steps.emplace_back(i > 0 ? curve.recall(curve.points()[i - 1]) : 0, best);
  }
  if (steps.empty()) steps.emplace_back(0, 0);
  std::vector<cv::Point2d> outline = steps;
  outline.insert(outline.end(), {{0, 0}, {steps.front().x, 0}});
  panel.shade(outline);
  panel.frame(fmt::format("Average precision {:.1f}%", 100 * curve.averagePrecision()));
  panel.stroke(steps, kLine, 2.4);
  if (suggestion) dot(picture, panel.at({curve.recall(suggestion->point), suggestion->point.precision()}));
}

/// The band is the range that the miss rate is averaged over.
void drawMisses(cv::Mat& picture, const DetectionCurve& curve, const std::optional<ThresholdSuggestion>& suggestion) {
  constexpr double kMaxFalse = 10;
  Panel panel(picture, 680, {"False positives per image", {0.001, 0.01, 0.1, 1, kMaxFalse}, true, false},
              {"Miss rate", {0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1}, true});
  const auto valueOf = [&](const CurvePoint& point) {
    return cv::Point2d(curve.falsePositivesPerImage(point), 1 - curve.recall(point));
  };
  std::vector<cv::Point2d> steps{{0, 1}};
  for (const CurvePoint& point : curve.points()) {
    if (point.falsePositives == 0) steps.clear();
    if (!steps.empty()) steps.emplace_back(valueOf(point).x, steps.back().y);
    if (valueOf(point).x > kMaxFalse) break;
    steps.push_back(valueOf(point));
  }
  panel.shade({{{0.01, 0}, {0.01, 1}, {1, 1}, {1, 0}}});
  panel.frame(fmt::format("Log-average miss rate {:.1f}%", 100 * curve.logAverageMissRate()));
  // The results end here, and the average takes the last rate for the rest.
  panel.stroke({{steps.back(), {kMaxFalse, steps.back().y}}}, kLine, 0.7);
  panel.stroke(steps, kLine, 2.4);
  if (suggestion) dot(picture, panel.at(valueOf(suggestion->point)));
}

cv::Mat drawCurves(const DetectionCurve& curve) {
  const std::optional<ThresholdSuggestion> suggestion = curve.suggestThreshold();
  cv::Mat picture(kSize * kSupersampling, CV_8UC3, cv::Scalar::all(255));
  drawPrecision(picture, curve, suggestion);
  drawMisses(picture, curve, suggestion);
  const std::string objects =
      fmt::format("{} in {}", counted(curve.objects(), "object"), counted(curve.images(), "image"));
  std::string caption = "None of " + objects + " is found";
  if (suggestion) {
    dot(picture, {80, 574});
    caption = fmt::format("Suggested threshold {:.3f}: finds {} of {}, with {}", suggestion->threshold,
                          suggestion->point.truePositives, objects,
                          counted(suggestion->point.falsePositives, "false positive"));
  }
  write(picture, caption, {96, 574}, 0);
  cv::resize(picture, picture, kSize, 0, 0, cv::INTER_AREA);
  return picture;
}

}  // namespace
}  // namespace fragsight::evaluation

cv::Mat fragsight::DetectionCurve::plot() const { return evaluation::drawCurves(*this); }
