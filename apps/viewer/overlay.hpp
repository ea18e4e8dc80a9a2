#pragma once

#include "apps/viewer/viewport.hpp"
#include "passes/core/shapes.hpp"

namespace fragsight::viewer {

/// Draws over the picture in the screen's pixels, so that lines and text are as sharp and as thick at any zoom.
class Overlay {
 public:
  enum class Tone { Plain, Bad };

  Overlay(const Viewport& viewport, float scale);
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;
  ~Overlay();

  void draw(const Drawing& drawing) const;
  /// A box that is being dragged, in the picture's pixels.
  void drawSelection(const cv::Rect2f& box) const;
  /// Text on a plate. `place` runs from (0, 0) at the area's top left to (1, 1). Those at the bottom pile up.
  void drawMessage(const std::string& text, cv::Point2f place, Tone tone = Tone::Plain);

 private:
  void drawShape(const Polyline& line) const;
  void drawShape(const Dot& dot) const;
  void drawShape(const Label& label) const;
  void drawShape(const Ranking& ranking) const;

  const Viewport* viewport_;
  float scale_;
  float pile_ = 0;
};

}  // namespace fragsight::viewer
