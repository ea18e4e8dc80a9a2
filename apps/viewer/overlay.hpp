#pragma once

#include "apps/viewer/analysis.hpp"
#include "apps/viewer/viewport.hpp"

namespace fragsight::viewer {

/// Draws over the picture in the screen's pixels, so that lines and text are as sharp and as thick at any zoom.
class Overlay {
 public:
  enum class Tone { Plain, Bad };

  Overlay(const Viewport& viewport, float scale);
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;
  ~Overlay();

  void draw(const Findings& findings) const;
  /// A box that is being dragged, in the picture's pixels.
  void drawSelection(const cv::Rect2f& box) const;
  /// Text on a plate. `place` runs from (0, 0) at the area's top left to (1, 1). Those at the bottom pile up.
  void drawMessage(const std::string& text, cv::Point2f place, Tone tone = Tone::Plain);

 private:
  void drawPath(std::span<const cv::Point2f> points, const media::Ink& ink, float thickness, bool closed) const;
  void drawTag(const std::string& label, cv::Point2f anchor, const cv::Scalar& colour) const;
  void drawBox(const cv::Rect2f& box, const std::string& label) const;
  void drawFace(const Face& face, bool alone) const;
  void drawTrack(const Track& track) const;
  void drawScene(const Scene& scene, const std::vector<std::string>& categories) const;

  const Viewport* viewport_;
  float scale_;
  float pile_ = 0;
};

}  // namespace fragsight::viewer
