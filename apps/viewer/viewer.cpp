#include "apps/viewer/viewer.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/core.h>

#include <numbers>

#include "apps/batch/interrupts.hpp"
#include "apps/viewer/overlay.hpp"
#include "apps/viewer/panel.hpp"
#include "apps/viewer/window.hpp"
#include "engine/cuda_status.hpp"
#include "engine/fail.hpp"
#include "passes/tracker/pose.hpp"

namespace fragsight::viewer {
namespace {

using Tone = Overlay::Tone;

constexpr float kZoomStep = std::numbers::sqrt2_v<float>;

/// Joins the window's events to the session, and draws.
class Viewer {
 public:
  explicit Viewer(const Settings& settings)
      : window_(settings.window, settings.scale), session_(Context::adopt(), settings, Window::wake) {
    engine::shrinkCudaStacks(session_.context(), settings.choices.cuda);
    session_.update();
    // Throws, naming those that there are.
    if (session_.findings() && !settings.inspected.empty())
      static_cast<void>(session_.analysis().texture(settings.inspected));
    inspector_.choose(settings.inspected);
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
    event.type == Event::Type::Key ? handleKey(event.code, event.shift) : handleCharacter(event.code);
  }

  void handleMouse(const Event& event) {
    const cv::Point2f shift = event.cursor - std::exchange(cursor_, event.cursor);
    const bool onPicture = viewport().area().contains(cursor_) && !Panel::busy();
    if (event.type == Event::Type::Scroll && onPicture) viewport().zoomBy(std::pow(1.2F, event.scroll), cursor_);
    if (event.type == Event::Type::Move && drag_ && !drag_->selects) viewport().pan(shift);
    if (event.type == Event::Type::Press && onPicture) {
      const bool tracks = event.shift || session_.choices().kind == Kind::Track;
      drag_ = {tracks && event.code == GLFW_MOUSE_BUTTON_LEFT && inspector_.name.empty(),
               viewport().toPicture(cursor_)};
      switches_.help = false;
    }
    if (event.type != Event::Type::Release || !drag_) return;
    const cv::Rect2f box = selection();
    const bool wasClick = std::max(box.width, box.height) * viewport().zoom() < 4 * window_.scale();
    if (std::exchange(drag_, std::nullopt)->selects && !wasClick)
      session_.follow(quadOf(box - cv::Point2f(0.5F, 0.5F)));
  }

  cv::Rect2f selection() { return {drag_->start, viewport().toPicture(cursor_)}; }

  void handleKey(int key, bool shift) {
    Feed& feed = session_.feed();
    const Timeline timeline = feed.timeline();
    const int leap = cvRound(5 * session_.shot().framesPerSecond);
    switch (key) {
      case GLFW_KEY_RIGHT:
        return shift ? feed.seek(timeline.position + leap) : feed.step(true);
      case GLFW_KEY_LEFT:
        return shift ? feed.seek(timeline.position - leap) : feed.step(false);
      case GLFW_KEY_HOME:
        return feed.seek(0);
      case GLFW_KEY_END:
        return timeline.length > 0 ? feed.seek(timeline.length)
                                   : session_.notify("This input does not state its length");
      case GLFW_KEY_PAGE_UP:
        return feed.skipFiles(-1);
      case GLFW_KEY_PAGE_DOWN:
        return feed.skipFiles(1);
      case GLFW_KEY_BACKSPACE:
        return session_.forgetLastTrack();
      case GLFW_KEY_TAB:
        return flip(switches_.panel);
      case GLFW_KEY_F1:
        return flip(switches_.help);
      case GLFW_KEY_ESCAPE:
        drag_.reset();
        if (!std::exchange(switches_.help, false)) inspector_.choose({});
        return;
      default:
        return;
    }
  }

  void handleCharacter(int letter) {
    if (letter >= '1' && letter < '1' + std::ssize(kKindNames)) {
      const auto kind = static_cast<Kind>(letter - '1');
      if (kind != session_.choices().kind) session_.change([kind](Choices& choices) { choices.kind = kind; });
      return;
    }
    const int direction = letter >= 'a' ? 1 : -1;
    Look& look = inspector_.look;
    switch (letter < 128 ? std::tolower(letter) : 0) {
      case ' ':
        return session_.feed().play(!session_.feed().playing());
      case '[':
        return nudgeThreshold(-1);
      case ']':
        return nudgeThreshold(1);
      case 'e':
        return switchExecutor();
      case 'i':
        return inspector_.cycle(session_, direction);
      case 'p':
        return cyclePlane(direction);
      case 'c':
        look.map = static_cast<ColourMap>((static_cast<int>(look.map) + 1) % kColourMapNames.size());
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
    const bool fragment = session_.analysis().executor() == Executor::Fragment;
    session_.change([&](Choices& choices) { choices.executor = fragment ? Executor::Compute : Executor::Fragment; });
    session_.notify(session_.analysis().executor() == Executor::Fragment ? "Fragment executor" : "Compute executor");
  }

  void nudgeThreshold(int direction) {
    const std::vector<Knob> knobs = session_.analysis().knobs(session_.choices());
    const auto knob = std::ranges::find(knobs, "threshold", &Knob::name);
    if (knob == knobs.end()) return;
    const double span = knob->highest - knob->lowest;
    const double step = std::max(span > 1e7 ? 0.02 : span / 50, knob->type == Knob::Type::Real ? 0.0 : 1.0);
    const double value = std::clamp(knob->value + direction * step, knob->lowest, knob->highest);
    session_.turn(*knob, value);
    session_.notify(fmt::format("Threshold {:.2f}", value));
  }

  void cyclePlane(int direction) {
    if (!inspector_.layout) return;
    Look& look = inspector_.look;
    if (std::exchange(look.style, Look::Style::Plane) == Look::Style::Plane)
      look.plane = (look.plane + direction + inspector_.layout->planes) % inspector_.layout->planes;
  }

  std::string title() {
    const Feed& feed = session_.feed();
    std::string title = fmt::format("fragsight {}: {}", nameOf(session_.choices().kind), session_.shot().name);
    if (!inspector_.name.empty()) title += ", showing " + inspector_.name;
    const Timeline timeline = feed.timeline();
    if (!feed.playing() && timeline.length != 1)
      title += feed.live() ? ", paused" : fmt::format(", paused at {} {}", timeline.unit, timeline.position + 1);
    return session_.recording() ? title + ", recording" : title;
  }

  void draw() {
    window_.begin();
    inspector_.update(session_);
    const std::optional<Layout>& layout = inspector_.layout;
    viewport().place(layout ? layout->size : cv::Size(), panel_.stage(window_.size(), window_.scale()));
    if (layout) session_.painter().paint(*layout, inspector_.look, viewport(), window_.size().height);
    drawOverlay();
    const std::string shown = title();
    const bool screenshot = std::exchange(switches_.screenshot, false);
    // Last, since its widgets may replace the pipeline, and so the textures.
    panel_.draw(window_.size(), window_.scale());
    Window::render();
    if (screenshot) session_.screenshot(window_.pixels());
    window_.present();
    session_.presented();
    window_.setTitle(title_ = shown);
  }

  void drawOverlay() {
    Overlay overlay(viewport(), window_.scale());
    const std::optional<Findings>& findings = session_.findings();
    if (findings && inspector_.name.empty() && switches_.overlays) overlay.draw(*findings);
    if (drag_ && drag_->selects) overlay.drawSelection(selection());
    if (switches_.screenshot) return;

    const std::string centred = session_.trouble().empty() ? session_.shot().problem : session_.trouble();
    if (!centred.empty()) overlay.drawMessage(centred, {0.5F, 0.5F}, Tone::Bad);
    if (centred.empty() && !session_.frame()) overlay.drawMessage("Waiting for the camera", {0.5F, 0.5F});
    if (!session_.problem().empty()) overlay.drawMessage(session_.problem(), {0, 0}, Tone::Bad);
    if (session_.recording()) overlay.drawMessage("Recording", {1, 0}, Tone::Bad);
    if (session_.choices().kind == Kind::Track && findings && findings->tracks.empty() && !drag_ &&
        inspector_.name.empty())
      overlay.drawMessage("Drag a box around something flat and textured", {0.5F, 0});
    if (const std::string probed = probe(); !probed.empty()) overlay.drawMessage(probed, {0, 1});
    for (const Notice& notice : session_.notices())
      overlay.drawMessage(notice.text, {0.5F, 1}, notice.bad ? Tone::Bad : Tone::Plain);
  }

  /// The values under the cursor.
  std::string probe() {
    const std::optional<Layout>& layout = inspector_.layout;
    if (!layout || inspector_.name.empty() || !viewport().area().contains(cursor_)) return {};
    const cv::Point2f exact = viewport().toPicture(cursor_);
    const cv::Point place(cvFloor(exact.x), cvFloor(exact.y));
    if (!cv::Rect({}, layout->size).contains(place)) return {};
    return fmt::format("({}, {})   {}", place.x, place.y, session_.painter().valuesAt(*layout, inspector_.look, place));
  }

  void summarise() {
    using Frame = Timings::Frame;
    const Timings& timings = session_.timings();
    if (timings.count() < 2) return;
    fmt::print(stderr,
               "{} frames shown, {} skipped. Median delay {:.1f} ms; the pipeline took {:.1f} and the rest {:.1f} "
               "(99%: {:.1f}).\n",
               timings.count(), session_.feed().skipped(), timings.quantile(&Frame::delay, 0.5),
               timings.quantile(&Frame::pipeline, 0.5), timings.quantile(&Frame::added, 0.5),
               timings.quantile(&Frame::added, 0.99));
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
  std::string title_;
};

}  // namespace

bool run(const Settings& settings) {
  if (settings.playback.framesPerSecond != 0) requireRange("--rate", settings.playback.framesPerSecond, 0.01, 10'000);
  requireRange("--scale", settings.scale.value_or(1), 0.5, 4);
  requireAtLeast("--frames", settings.frames.value_or(1), 1);
  std::error_code unknown;
  if (settings.folder.empty() || (exists(settings.folder, unknown) && !is_directory(settings.folder, unknown)))
    fail(ErrorKind::Argument, "--save needs a folder's name");
  return Viewer(settings).run(settings.frames);
}

}  // namespace fragsight::viewer
