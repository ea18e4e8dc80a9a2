#include "apps/viewer/viewer.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <numbers>

#include "apps/viewer/pointer.hpp"
#include "engine/cuda_status.hpp"
#include "engine/fail.hpp"
#include "toolkit/batch/interrupts.hpp"

namespace fragsight::viewer {
namespace {

using Tone = Overlay::Tone;

/// A frame that takes longer is shown to be under way. A start that fails sooner shows no window.
constexpr std::chrono::milliseconds kPatience(200);
constexpr std::chrono::milliseconds kPatienceAtStart(1000);

constexpr float kZoomStep = std::numbers::sqrt2_v<float>;

/// Joins the window's events to the session, and draws.
class Viewer {
 public:
  explicit Viewer(const ViewerOptions& options)
      : window_(options.window, options.scale),
        session_(Context::adopt(), options, Window::wake, [this] { whileBusy(); }) {
    engine::shrinkCudaStacks(session_.context(), options.selection.cuda);
  }

  bool run(const ViewerOptions& options) {
    batch::catchInterrupts();
    try {
      start(options.inspected);
      loop(options.frames);
    } catch (const Quit&) {
      fmt::print(stderr, "The last frame was left unfinished.\n");
    }
    session_.record(false);
    summarise();
    return !session_.failed();
  }

 private:
  /// It is no `std::exception`, so that nothing takes it for a failure of the pipeline.
  struct Quit {};

  void start(const std::string& inspected) {
    awake_ = Clock::now() + kPatienceAtStart;
    session_.update();
    // Throws, naming those that there are.
    if (session_.result() && !inspected.empty()) static_cast<void>(session_.pipeline().texture(inspected));
    inspector_.choose(inspected);
    window_.show();
    draw();
  }

  void loop(std::optional<int> frames) {
    const auto finished = [&] {
      const bool ended = session_.feed().ended() && !(session_.showsAnimation() && session_.playing());
      return frames &&
             (session_.timings().count() >= *frames || ended || (session_.showsAnimation() && session_.failed()));
    };
    for (int redraws = 1; !quits() && !finished();) {
      // Dear ImGui answers an event a frame late.
      if (window_.wait(redraws > 0 ? 0 : idleSeconds())) redraws = 2;
      awake_ = Clock::now();
      for (const Event& event : window_.takeEvents()) enqueue(event);
      if (session_.update() || title() != title_) redraws = std::max(redraws, 1);
      if (redraws == 0) continue;
      --redraws;
      draw();
    }
  }

  [[nodiscard]] bool quits() const { return window_.closed() || batch::interrupted; }

  /// Keeps the window alive during a slow frame. What needs the pipeline waits for the frame's end.
  void whileBusy() {
    const Clock::time_point now = Clock::now();
    if (now - awake_ < kPatience || now < nextBusyDraw_) return;
    window_.show();
    const bool touched = window_.wait(0);
    for (const Event& event : window_.takeEvents()) {
      if (mustWait(event)) {
        enqueue(event);
      } else {
        handle(event);
      }
    }
    if (quits()) throw Quit();  // NOLINT(bugprone-std-exception-baseclass)
    // Drawing takes time from the frame, in software most of all.
    if (touched) busyRedraws_ = 2;
    if (busyRedraws_ > 0 || now - drawn_ > kPatience * 2) draw();
    busyRedraws_ = std::max(busyRedraws_ - 1, 0);
    nextBusyDraw_ = Clock::now() + std::chrono::milliseconds(20);
  }

  void enqueue(const Event& event) {
    session_.enqueue([this, event] {
      session_.catchUp();
      handle(event);
    });
  }

  /// A key that waits keeps its place before later ones, except those that only change the view.
  [[nodiscard]] bool mustWait(const Event& event) const {
    if (event.type == Event::Type::Key)
      return session_.hasQueued() && event.code >= GLFW_KEY_ESCAPE && event.code != GLFW_KEY_TAB;
    // During the first frame there is no picture yet to zoom or to point at.
    const bool hasPicture = inspector_.layout.has_value();
    if (event.type != Event::Type::Character) return !hasPicture;
    const std::string_view atOnce = hasPicture ? " +=-09fhoq?FHOQ" : " fhoq?FHOQ";
    return event.code > 127 || atOnce.find(static_cast<char>(event.code)) == std::string_view::npos;
  }

  Viewport& viewport() { return inspector_.name.empty() ? pictureViewport_ : textureViewport_; }

  /// Files are watched, and signals noticed, ten times a second.
  double idleSeconds() {
    const std::optional<Clock::time_point> due = session_.due();
    return due ? std::min(seconds(*due - Clock::now()), 0.1) : 0.1;
  }

  void handle(const Event& event) {
    if (event.type == Event::Type::Drop) return session_.open(event.files);
    if (event.type != Event::Type::Character && event.type != Event::Type::Key)
      return pointer_.handle(event, viewport());
    if (Panel::busy()) return;
    if (event.type == Event::Type::Key) return handleKey(event.code, event.shift);
    handleCharacter(event.code);
  }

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
        return pointer_.finishSketch();
      case GLFW_KEY_TAB:
        return flip(switches_.panel);
      case GLFW_KEY_F1:
        return flip(switches_.help);
      case GLFW_KEY_ESCAPE:
        pointer_.cancel();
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
        return session_.togglePlaying();
      case 'b':
        return flip(switches_.split);
      case '[':
        return nudgeThreshold(-1);
      case ']':
        return nudgeThreshold(1);
      case 'd':
        return session_.toggleIds();
      case 'l':
        return pointer_.startSketch(Sketch::Line);
      case 'z':
        return pointer_.startSketch(Sketch::Zone);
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
    if (session_.showsAnimation() && !session_.playing()) title += ", paused";
    if (session_.recording()) title += ", recording";
    return session_.busy() ? title + ", working" : title;
  }

  void draw() {
    window_.begin();
    const bool busy = session_.busy();
    if (!busy) inspector_.update(session_);
    const std::optional<TextureLayout>& layout = inspector_.layout;
    viewport().place(layout ? layout->size : cv::Size(), panel_.pictureArea(window_.size(), window_.scale()));
    if (layout) drawPicture(*layout);
    drawOverlay();
    const std::string shown = title();
    const bool screenshot = !busy && std::exchange(switches_.screenshot, false);
    // Last, since its widgets may replace the pipeline, and so the textures.
    panel_.draw(window_.size(), window_.scale());
    Window::render();
    if (screenshot) session_.screenshot(window_.pixels());
    window_.present();
    drawn_ = Clock::now();
    if (!busy) session_.presented();
    title_ = shown;
    window_.setTitle(title_);
  }

  void drawPicture(const TextureLayout& layout) {
    Painter& painter = session_.painter();
    if (!session_.busy()) {
      painter.paint(layout, inspector_.style, viewport());
      if (const auto column = pointer_.divider(viewport()))
        painter.paintBefore(*session_.frame(), viewport(), cvRound(*column));
    }
    painter.show(viewport(), window_.size().height);
  }

  void drawOverlay() {
    Overlay overlay(viewport(), window_.scale());
    if (inspector_.name.empty() && switches_.overlays) overlay.draw(session_.drawing());
    pointer_.draw(overlay, viewport());
    if (session_.busy())
      overlay.drawMessage(fmt::format("Working, {:.0f} s", std::max(seconds(Clock::now() - awake_), 0.0)), {1, 1});
    if (switches_.screenshot) return;

    const std::string centred = session_.outage().empty() ? session_.captured().problem : session_.outage();
    if (!centred.empty()) overlay.drawMessage(centred, {0.5F, 0.5F}, Tone::Bad);
    if (centred.empty() && !session_.frame()) overlay.drawMessage("Waiting for the camera", {0.5F, 0.5F});
    if (!session_.problem().empty()) overlay.drawMessage(session_.problem(), {0, 0}, Tone::Bad);
    if (session_.recording()) overlay.drawMessage("Recording", {1, 0}, Tone::Bad);
    if (tracksObjects(session_.spec()) && session_.result() && session_.tracks().empty() && !pointer_.drags() &&
        inspector_.name.empty())
      overlay.drawMessage("Drag a box around what you want to follow", {0.5F, 0});
    if (const std::string probed = probe(); !probed.empty()) overlay.drawMessage(probed, {0, 1});
    for (const Notice& notice : session_.notices())
      overlay.drawMessage(notice.text, {0.5F, 1}, notice.bad ? Tone::Bad : Tone::Plain);
  }

  /// The values under the cursor.
  std::string probe() {
    const std::optional<TextureLayout>& layout = inspector_.layout;
    if (!layout || session_.busy() || inspector_.name.empty() || !viewport().area().contains(pointer_.cursor()))
      return {};
    const cv::Point2f exact = viewport().toPicture(pointer_.cursor());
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
  Pointer pointer_{window_, session_, inspector_, switches_};
  Viewport pictureViewport_;
  Viewport textureViewport_;
  std::string title_;
  Clock::time_point awake_;  ///< The loop last came round then.
  Clock::time_point drawn_;
  Clock::time_point nextBusyDraw_;
  int busyRedraws_ = 0;
};

}  // namespace

bool run(const ViewerOptions& options) {
  if (options.playback.framesPerSecond != 0) requireRange("--rate", options.playback.framesPerSecond, 0.01, 10'000);
  requireRange("--scale", options.scale.value_or(1), 0.5, 4);
  requireAtLeast("--frames", options.frames.value_or(1), 1);
  std::error_code unknown;
  if (options.folder.empty() || (exists(options.folder, unknown) && !is_directory(options.folder, unknown)))
    fail(ErrorKind::Argument, "--save needs a folder's name");
  return Viewer(options).run(options);
}

}  // namespace fragsight::viewer
