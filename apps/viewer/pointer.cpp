#include "apps/viewer/pointer.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

namespace fragsight::viewer {

void Pointer::handle(const Event& event, Viewport& viewport) {
  using enum Event::Type;
  const cv::Point2f shift = event.cursor - cursor_;
  cursor_ = event.cursor;
  const bool onPicture = viewport.area().contains(cursor_) && !Panel::busy();
  const Sketch sketching = switches_->sketching;
  if (event.type == Press && onPicture && sketching != Sketch::Nothing) return sketch(event, viewport);
  if (event.type == Release && sketching == Sketch::Line && corners_.size() == 1) return sketch(event, viewport);
  if (event.type == Scroll && onPicture) viewport.zoomBy(std::pow(1.2F, event.scroll), cursor_);
  if (event.type == Move && dragsFor(Use::Pan)) viewport.pan(shift);
  if (dragsFor(Use::Divider)) divider_ = std::clamp(cursor_.x / viewport.area().width, 0.F, 1.F);
  if (event.type == Press && onPicture) {
    drag_ = {useOf(event, viewport), viewport.toPicture(cursor_)};
    switches_->help = false;
  }
  const bool dragged = drags();
  if (event.type == Release && dragged) endDrag(event.code, viewport);
  if (onPicture || dragged) moveShaderMouse(viewport);
}

Pointer::Use Pointer::useOf(const Event& press, const Viewport& viewport) const {
  if (press.code != GLFW_MOUSE_BUTTON_LEFT || !inspector_->name.empty()) return Use::Pan;
  if (press.shift || tracksObjects(session_->spec())) return Use::Select;
  const std::optional<float> column = divider(viewport);
  if (column && std::abs(cursor_.x - *column) < 8 * window_->scale()) return Use::Divider;
  return session_->pipeline().usesMouse() ? Use::Shader : Use::Pan;
}

void Pointer::endDrag(int button, const Viewport& viewport) {
  const cv::Rect2f box(drag_->start, viewport.toPicture(cursor_));
  const bool wasClick = std::max(box.width, box.height) * viewport.zoom() < 4 * window_->scale();
  const bool selected = dragsFor(Use::Select) && !wasClick;
  drag_.reset();
  // A track counts from the first pixel's centre.
  if (selected) session_->addTrack(quadOf(box - cv::Point2f(0.5F, 0.5F)));
  if (wasClick && button == GLFW_MOUSE_BUTTON_RIGHT) session_->removeTrackAt(box.tl());
}

/// The shader's mouse is in the frame's pixels, whatever the size of its result.
void Pointer::moveShaderMouse(const Viewport& viewport) {
  if (!session_->frame() || !inspector_->name.empty() || viewport.picture().empty()) return;
  const cv::Point2f place = viewport.forPicture(session_->frame()->size).toPicture(cursor_);
  session_->setMouse({std::floor(place.x), std::floor(place.y)}, dragsFor(Use::Shader));
}

std::optional<float> Pointer::divider(const Viewport& viewport) const {
  if (!switches_->split || !inspector_->name.empty() || !session_->spec().source) return std::nullopt;
  return std::round(divider_ * viewport.area().width);
}

/// A line is dragged or clicked. A zone is clicked corner by corner, and closed at its first or with another button.
void Pointer::sketch(const Event& event, const Viewport& viewport) {
  if (event.code != GLFW_MOUSE_BUTTON_LEFT) return finishSketch();
  const auto isAt = [&](cv::Point2f corner) {
    return cv::norm(viewport.toScreen(corner) - cursor_) < 6 * window_->scale();
  };
  if (corners_.size() > 2 && isAt(corners_.front())) return finishSketch();
  if (corners_.empty() || !isAt(corners_.back())) corners_.emplace_back(cv::Point(viewport.toPicture(cursor_)));
  if (switches_->sketching == Sketch::Line && corners_.size() == 2) finishSketch();
}

void Pointer::finishSketch() {
  if (corners_.size() >= (switches_->sketching == Sketch::Line ? 2U : 3U)) session_->addShape(corners_);
  startSketch(Sketch::Nothing);
}

void Pointer::startSketch(Sketch kind) {
  corners_.clear();
  switches_->sketching = kind != Sketch::Nothing && session_->mayCount() ? kind : Sketch::Nothing;
  if (switches_->sketching != Sketch::Nothing) inspector_->choose({});
}

void Pointer::cancel() {
  drag_.reset();
  startSketch(Sketch::Nothing);
}

void Pointer::draw(Overlay& overlay, const Viewport& viewport) const {
  const cv::Scalar white = cv::Scalar::all(255);
  if (dragsFor(Use::Select)) overlay.drawSelection({drag_->start, viewport.toPicture(cursor_)});
  if (const std::optional<float> column = divider(viewport)) {
    const auto at = [&](float y) { return viewport.toPicture({*column, y}); };
    overlay.draw({Polyline{{at(0), at(viewport.area().height)}, white, false}});
  }
  if (switches_->screenshot || switches_->sketching == Sketch::Nothing) return;
  Polyline line{corners_, white, false};
  line.points.push_back(viewport.toPicture(cursor_));
  overlay.draw({line});
  overlay.drawMessage(switches_->sketching == Sketch::Line ? "Drag a line" : "Click each corner, and then press Enter",
                      {0.5F, 0});
}

}  // namespace fragsight::viewer
