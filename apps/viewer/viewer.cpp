#include "apps/viewer/viewer.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/core.h>

#include <numbers>

#include "apps/viewer/overlay.hpp"
#include "apps/viewer/panel.hpp"
#include "apps/viewer/window.hpp"
#include "engine/cuda_status.hpp"
#include "engine/fail.hpp"
#include "toolkit/batch/interrupts.hpp"

namespace fragsight::viewer {
namespace {

using Tone = Overlay::Tone;

constexpr float kZoomStep = std::numbers::sqrt2_v<float>;

/// Joins the window's events to the session, and draws.
class Viewer {
 public:
  explicit Viewer(const ViewerOptions& options)
      : window_(options.window, options.scale), session_(Context::adopt(), options, Window::wake) {
    engine::shrinkCudaStacks(session_.context(), options.selection.cuda);
    session_.update();
    // Throws, naming those that there are.
    if (session_.result() && !options.inspected.empty())
      static_cast<void>(session_.pipeline().texture(options.inspected));
    inspector_.choose(options.inspected);
  }

  bool run(std::optional<int> frames) {
    const auto finished = [&] { return frames && (session_.timings().count() >= *frames || session_.feed().ended()); };
    batch::catchInterrupts();
    window_.show();
    draw();
    for (int redraws = 1; !window_.closed() && !batch::interrupted && !finished();) {
      // Dear ImGui answers an event a frame late.
      if (window_.wait(redraws > 0 ? 0 : idleSeconds())) redraws = 2;
      for (const Event& event : window_.takeEvents()) handle(event);
      if (session_.update() || title() != title_) redraws = std::max(redraws, 1);
      if (redraws == 0) continue;
      --redraws;
      draw();
    }
    session_.record(false);
    summarise();
    return !session_.failed();
  }

 private:
  struct Drag {
    bool selects;
    cv::Point2f start;  ///< In the picture.
  };

  Viewport& viewport() { return inspector_.name.empty() ? pictureViewport_ : textureViewport_; }

  /// Files are watched, and signals noticed, ten times a second.
  double idleSeconds() {
    const std::optional<Clock::time_point> due = session_.feed().due();
    return due ? std::min(seconds(*due - Clock::now()), 0.1) : 0.1;
  }

  void handle(const Event& event) {
    if (event.type == Event::Type::Drop) return session_.open(event.files);
    if (event.type != Event::Type::Character && event.type != Event::Type::Key) return handleMouse(event);
    if (Panel::busy()) return;
    if (event.type == Event::Type::Key) return handleKey(event.code, event.shift);
    handleCharacter(event.code);
  }

  void handleMouse(const Event& event) {
    const cv::Point2f shift = event.cursor - cursor_;
    cursor_ = event.cursor;
    const bool onPicture = viewport().area().contains(cursor_) && !Panel::busy();
    if (event.type == Event::Type::Press && onPicture && switches_.sketching != Sketch::Nothing) return sketch(event);
    if (event.type == Event::Type::Release && switches_.sketching == Sketch::Line && corners_.size() == 1)
      return sketch(event);
    if (event.type == Event::Type::Scroll && onPicture) viewport().zoomBy(std::pow(1.2F, event.scroll), cursor_);
    if (event.type == Event::Type::Move && drag_ && !drag_->selects) viewport().pan(shift);
    if (event.type == Event::Type::Press && onPicture) {
      const bool tracks = event.shift || tracksObjects(session_.spec());
      drag_ = {tracks && event.code == GLFW_MOUSE_BUTTON_LEFT && inspector_.name.empty(),
               viewport().toPicture(cursor_)};
      switches_.help = false;
    }
    if (event.type != Event::Type::Release || !drag_) return;
    const cv::Rect2f box = draggedBox();
    const bool wasClick = std::max(box.width, box.height) * viewport().zoom() < 4 * window_.scale();
    // A track counts from the first pixel's centre.
    if (drag_->selects && !wasClick) session_.addTrack(quadOf(box - cv::Point2f(0.5F, 0.5F)));
    if (wasClick && event.code == GLFW_MOUSE_BUTTON_RIGHT) session_.removeTrackAt(box.tl());
    drag_.reset();
  }

  /// A line is dragged or clicked. A zone is clicked corner by corner, and closed at its first or with another button.
  void sketch(const Event& event) {
    if (event.code != GLFW_MOUSE_BUTTON_LEFT) return finishSketch();
    const auto isAt = [&](cv::Point2f corner) {
      return cv::norm(viewport().toScreen(corner) - cursor_) < 6 * window_.scale();
    };
    if (corners_.size() > 2 && isAt(corners_.front())) return finishSketch();
    if (corners_.empty() || !isAt(corners_.back())) corners_.emplace_back(cv::Point(viewport().toPicture(cursor_)));
    if (switches_.sketching == Sketch::Line && corners_.size() == 2) finishSketch();
  }

  void finishSketch() {
    if (corners_.size() >= (switches_.sketching == Sketch::Line ? 2U : 3U)) session_.addShape(corners_);
    startSketch(Sketch::Nothing);
  }

  void startSketch(Sketch kind) {
    corners_.clear();
    switches_.sketching = kind != Sketch::Nothing && session_.mayCount() ? kind : Sketch::Nothing;
    if (switches_.sketching != Sketch::Nothing) inspector_.choose({});
  }

  cv::Rect2f draggedBox() { return {drag_->start, viewport().toPicture(cursor_)}; }

  void handleKey(int key, bool shift) {
    Feed& feed = session_.feed();
    const Timeline timeline = feed.timeline();
    const int leap = cvRound(5 * session_.captured().framesPerSecond);
    switch (key) {
      case GLFW_KEY_RIGHT:
        return shift ? feed.seek(timeline.position + leap) : feed.step(true);
      case GLFW_KEY_LEFT:
        return shift ? feed.seek(timeline.position - leap) : feed.step(false);
      case GLFW_KEY_HOME:
        return feed.seek(0);
      case GLFW_KEY_END:
        if (timeline.length > 0) return feed.seek(timeline.length);
        return session_.notify("This input does not state its length");
      case GLFW_KEY_PAGE_UP:
        return feed.skipFiles(-1);
      case GLFW_KEY_PAGE_DOWN:
        return feed.skipFiles(1);
      case GLFW_KEY_BACKSPACE:
        return following::givesDetections(session_.spec()) ? session_.removeShape() : session_.removeLastTrack();
      case GLFW_KEY_ENTER:
        return finishSketch();
      case GLFW_KEY_TAB:
        return flip(switches_.panel);
      case GLFW_KEY_F1:
        return flip(switches_.help);
      case GLFW_KEY_ESCAPE:
        drag_.reset();
        startSketch(Sketch::Nothing);
        if (!switches_.help) inspector_.choose({});
        switches_.help = false;
        return;
      default:
        return;
    }
  }

  void handleCharacter(int letter) {
    if (letter >= '1' && letter < '1' + pipelineKeyCount()) return session_.select(*commands()[letter - '1']);
    const int direction = letter >= 'a' ? 1 : -1;
    DisplayStyle& style = inspector_.style;
    switch (letter < 128 ? std::tolower(letter) : 0) {
      case ' ':
        return session_.feed().play(!session_.feed().playing());
      case '[':
        return nudgeThreshold(-1);
      case ']':
        return nudgeThreshold(1);
      case 'd':
        return session_.toggleIds();
      case 'l':
        return startSketch(Sketch::Line);
      case 'z':
        return startSketch(Sketch::Zone);
      case 'e':
        return switchExecutor();
      case 'i':
        return inspector_.cycle(session_, direction);
      case 'p':
        return cyclePlane(direction);
      case 'c':
        style.map = static_cast<ColourMap>((static_cast<int>(style.map) + 1) % kColourMapNames.size());
        return;
      case '+':
      case '=':
        return viewport().zoomBy(kZoomStep, viewport().centre());
      case '-':
        return viewport().zoomBy(1 / kZoomStep, viewport().centre());
      case '0':
        return viewport().fit();
      case '9':
        return viewport().zoomBy(1 / viewport().zoom(), viewport().centre());
      case 'o':
        return flip(switches_.overlays);
      case 'f':
        return window_.toggleFullScreen();
      case 's':
        switches_.screenshot = true;
        return;
      case 'r':
        return session_.record(!session_.recording());
      case 'h':
      case '?':
        return flip(switches_.help);
      case 'q':
        return window_.close();
      default:
        return;
    }
  }

  static void flip(bool& value) { value = !value; }

  void switchExecutor() {
    const bool fragment = session_.pipeline().executor() == Executor::Fragment;
    session_.setExecutor(fragment ? Executor::Compute : Executor::Fragment);
    session_.notify(session_.pipeline().executor() == Executor::Fragment ? "Fragment executor" : "Compute executor");
  }

  void nudgeThreshold(int direction) {
    const std::vector<Control> controls = session_.controls();
    const auto control = std::ranges::find(controls, "threshold", &Control::name);
    if (control == controls.end()) return;
    const auto [lowest, highest] = control->range;
    const double span = highest - lowest;
    const double step = std::max(span > 1e7 ? 0.02 : span / 50, takesWholeNumbers(*control) ? 1.0 : 0.0);
    const double value = std::clamp(control->value + direction * step, lowest, highest);
    session_.adjust(*control, value);
    session_.notify(fmt::format("Threshold {:.2f}", value));
  }

  void cyclePlane(int direction) {
    if (!inspector_.layout) return;
    DisplayStyle& style = inspector_.style;
    if (style.mode == DisplayStyle::Mode::Plane)
      style.plane = (style.plane + direction + inspector_.layout->planes) % inspector_.layout->planes;
    style.mode = DisplayStyle::Mode::Plane;
  }

  std::string title() {
    const Feed& feed = session_.feed();
    std::string title = fmt::format("fragsight {}: {}", session_.spec().command(), session_.captured().name);
    if (!inspector_.name.empty()) title += ", showing " + inspector_.name;
    const Timeline timeline = feed.timeline();
    if (!feed.playing() && timeline.length != 1)
      title += feed.live() ? ", paused" : fmt::format(", paused at {} {}", timeline.unit, timeline.position + 1);
    return session_.recording() ? title + ", recording" : title;
  }

  void draw() {
    window_.begin();
    inspector_.update(session_);
    const std::optional<TextureLayout>& layout = inspector_.layout;
    viewport().place(layout ? layout->size : cv::Size(), panel_.pictureArea(window_.size(), window_.scale()));
    if (layout) session_.painter().paint(*layout, inspector_.style, viewport(), window_.size().height);
    drawOverlay();
    const std::string shown = title();
    const bool screenshot = std::exchange(switches_.screenshot, false);
    // Last, since its widgets may replace the pipeline, and so the textures.
    panel_.draw(window_.size(), window_.scale());
    Window::render();
    if (screenshot) session_.screenshot(window_.pixels());
    window_.present();
    session_.presented();
    title_ = shown;
    window_.setTitle(title_);
  }

  void drawOverlay() {
    Overlay overlay(viewport(), window_.scale());
    if (inspector_.name.empty() && switches_.overlays) overlay.draw(session_.drawing());
    if (drag_ && drag_->selects) overlay.drawSelection(draggedBox());
    if (switches_.screenshot) return;
    if (switches_.sketching != Sketch::Nothing) drawSketch(overlay);

    const std::string centred = session_.outage().empty() ? session_.captured().problem : session_.outage();
    if (!centred.empty()) overlay.drawMessage(centred, {0.5F, 0.5F}, Tone::Bad);
    if (centred.empty() && !session_.frame()) overlay.drawMessage("Waiting for the camera", {0.5F, 0.5F});
    if (!session_.problem().empty()) overlay.drawMessage(session_.problem(), {0, 0}, Tone::Bad);
    if (session_.recording()) overlay.drawMessage("Recording", {1, 0}, Tone::Bad);
    if (tracksObjects(session_.spec()) && session_.result() && session_.tracks().empty() && !drag_ &&
        inspector_.name.empty())
      overlay.drawMessage("Drag a box around something flat and textured", {0.5F, 0});
    if (const std::string probed = probe(); !probed.empty()) overlay.drawMessage(probed, {0, 1});
    for (const Notice& notice : session_.notices())
      overlay.drawMessage(notice.text, {0.5F, 1}, notice.bad ? Tone::Bad : Tone::Plain);
  }

  void drawSketch(Overlay& overlay) {
    Polyline line{corners_, cv::Scalar::all(255), false};
    line.points.push_back(viewport().toPicture(cursor_));
    overlay.draw({line});
    overlay.drawMessage(switches_.sketching == Sketch::Line ? "Drag a line" : "Click each corner, and then press Enter",
                        {0.5F, 0});
  }

  /// The values under the cursor.
  std::string probe() {
    const std::optional<TextureLayout>& layout = inspector_.layout;
    if (!layout || inspector_.name.empty() || !viewport().area().contains(cursor_)) return {};
    const cv::Point2f exact = viewport().toPicture(cursor_);
    const cv::Point place(cvFloor(exact.x), cvFloor(exact.y));
    if (!cv::Rect({}, layout->size).contains(place)) return {};
    return fmt::format("({}, {})   {}", place.x, place.y,
                       session_.painter().valuesAt(*layout, inspector_.style, place));
  }

  void summarise() {
    using Entry = Timings::Entry;
    const Timings& timings = session_.timings();
    if (timings.count() < 2) return;
    fmt::print(stderr,
               "{} frames shown, {} skipped. Median delay {:.1f} ms; the pipeline took {:.1f} and the rest {:.1f} "
               "(99%: {:.1f}).\n",
               timings.count(), session_.feed().skipped(), timings.quantile(&Entry::delay, 0.5),
               timings.quantile(&Entry::pipeline, 0.5), timings.quantile(&Entry::added, 0.5),
               timings.quantile(&Entry::added, 0.99));
  }

  Window window_;
  Session session_;
  Inspector inspector_;
  Switches switches_;
  Panel panel_{session_, inspector_, switches_};
  Viewport pictureViewport_;
  Viewport textureViewport_;
  cv::Point2f cursor_{-1, -1};
  std::optional<Drag> drag_;
  std::vector<cv::Point2f> corners_;  ///< They are those of the line or zone that is being drawn.
  std::string title_;
};

}  // namespace

bool run(const ViewerOptions& options) {
  if (options.playback.framesPerSecond != 0) requireRange("--rate", options.playback.framesPerSecond, 0.01, 10'000);
  requireRange("--scale", options.scale.value_or(1), 0.5, 4);
  requireAtLeast("--frames", options.frames.value_or(1), 1);
  std::error_code unknown;
  if (options.folder.empty() || (exists(options.folder, unknown) && !is_directory(options.folder, unknown)))
    fail(ErrorKind::Argument, "--save needs a folder's name");
  return Viewer(options).run(options.frames);
}

}  // namespace fragsight::viewer
