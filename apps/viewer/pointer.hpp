#pragma once

#include "apps/viewer/overlay.hpp"
#include "apps/viewer/panel.hpp"
#include "apps/viewer/window.hpp"

namespace fragsight::viewer {

/// What the mouse does on the picture: it pans and zooms, draws boxes, lines and zones, moves the divider between
/// before and after, and is a shader's mouse.
class Pointer {
 public:
  Pointer(const Window& window, Session& session, Inspector& inspector, Switches& switches)
      : window_(&window), session_(&session), inspector_(&inspector), switches_(&switches) {}

  void handle(const Event& event, Viewport& viewport);
  /// Drops a drag, a line or a zone that is under way.
  void cancel();
  void startSketch(Sketch kind);
  void finishSketch();
  /// Draws what is under way, and the divider. A screenshot has no sketch and no advice.
  void draw(Overlay& overlay, const Viewport& viewport) const;

  [[nodiscard]] cv::Point2f cursor() const { return cursor_; }
  [[nodiscard]] bool drags() const { return drag_.has_value(); }
  /// The window's column up to which the frame shows, if the picture is split.
  [[nodiscard]] std::optional<float> divider(const Viewport& viewport) const;

 private:
  enum class Use { Pan, Select, Divider, Shader };
  struct Drag {
    Use use;
    cv::Point2f start;  ///< It is in the picture.
  };

  [[nodiscard]] bool dragsFor(Use use) const { return drag_ && drag_->use == use; }
  [[nodiscard]] Use useOf(const Event& press, const Viewport& viewport) const;
  void endDrag(int button, const Viewport& viewport);
  void sketch(const Event& event, const Viewport& viewport);
  void moveShaderMouse(const Viewport& viewport);

  const Window* window_;
  Session* session_;
  Inspector* inspector_;
  Switches* switches_;
  cv::Point2f cursor_{-1, -1};
  std::optional<Drag> drag_;
  std::vector<cv::Point2f> corners_;  ///< They are those of the line or zone that is being drawn.
  float divider_ = 0.5F;              ///< It is a share of the picture area's width.
};

}  // namespace fragsight::viewer
