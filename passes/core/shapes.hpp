#pragma once

#include <fmt/format.h>

#include <opencv2/core/types.hpp>
#include <variant>

#include <fragsight/tracker.hpp>

#include "passes/core/value.hpp"

// How results look, for annotated files and for the viewer alike. Places are in pixels from the picture's top-left
// corner. Thicknesses and radii are in the renderer's own unit, which suits its picture or screen. Colours are BGR.
namespace fragsight {

inline const cv::Scalar kGreen(80, 230, 40);
inline const cv::Scalar kRed(60, 60, 255);
inline const cv::Scalar kYellow(0, 230, 255);

struct Polyline {
  std::vector<cv::Point2f> points;
  cv::Scalar colour;
  bool closed = true;
  float thickness = 2;
  double opacity = 1;
};

struct Dot {
  cv::Point2f centre;
  cv::Scalar colour;
  float radius = 2;
};

/// Text on a plate, above its anchor and to the right of it.
struct Label {
  std::string text;
  cv::Point2f anchor;
  cv::Scalar colour;
  std::string detail{};  ///< The viewer adds this to the text, if the whole is no wider than `room`.
  float room = 0;
};

/// Names with their scores, best first, in the picture's corner. A renderer shows as many as suit it.
struct Ranking {
  NamedNumbers entries;
};

using Shape = std::variant<Polyline, Dot, Label, Ranking>;
/// Later shapes lie on top.
using Drawing = std::vector<Shape>;

inline Quad quadOf(const cv::Rect2f& box) {
  const cv::Rect2f upright(box.tl(), box.br());  // This constructor sorts the corners.
  return {upright.tl(), {upright.br().x, upright.y}, upright.br(), {upright.x, upright.br().y}};
}

/// Adds a box with its score, and returns the label.
inline Label& addScoredBox(Drawing& drawing, const cv::Rect2f& box, float score, const cv::Scalar& colour = kGreen) {
  drawing.emplace_back(Polyline{{box.tl(), {box.br().x, box.y}, box.br(), {box.x, box.br().y}}, colour});
  return std::get<Label>(drawing.emplace_back(Label{fmt::format("{:.2f}", score), box.tl(), colour}));
}

}  // namespace fragsight
