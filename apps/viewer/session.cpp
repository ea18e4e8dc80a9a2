#include "apps/viewer/session.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/fail.hpp"
#include "engine/pacing.hpp"
#include "passes/common/opencv_geometry.hpp"
#include "toolkit/batch/files.hpp"
#include "toolkit/media/sources.hpp"
#include "toolkit/regression/texture_values.hpp"

namespace fragsight::viewer {
namespace {

using namespace std::chrono_literals;

constexpr const char* kWaiting = "It will run once you have saved a fix.";
/// After a frame that took longer, the next is run so that the window can be drawn meanwhile.
constexpr double kSlowMilliseconds = 100;

/// Ends a slow frame of a source that has been saved again.
struct Superseded : std::exception {};

/// Says so on standard error, and whether it differs.
bool report(std::string& held, const std::string& text) {
  if (held == text) return false;
  held = text;
  if (!text.empty()) fmt::print(stderr, "{}\n", text);
  return true;
}

}  // namespace

Session::Session(const Context& context, const ViewerOptions& options, Wake wake, std::function<void()> whileBusy)
    : context_(context),
      selection_(options.selection),
      playback_(options.playback),
      folder_(options.folder),
      wake_(std::move(wake)),
      whileBusy_(std::move(whileBusy)),
      inputs_(options.boundInputs),
      painter_(context, selection_.executor),
      counting_(context, options.following),
      pendingTracks_(options.objects),
      recordFirstFrame_(options.record) {
  Selection::Made made = selection_.make(context);
  // Nobody is there to mend it in a run that ends by itself.
  if (!made.mistake.empty() && options.frames) fail(ErrorKind::Shader, "{}", made.mistake);
  if (made.mistake.empty()) inputs_.check(*made.pipeline);
  feed_ = options.blankSize.empty() ? openFeed({options.input}, playback_, wake_) : openBlankFeed(options.blankSize);
  setPipeline(std::move(made));
  inputs_.runClock(playback_.playing.value_or(true));
  // There is nothing to track until a box has been dragged, which is easier on a still frame.
  if (tracksObjects(spec()) && pendingTracks_.empty() && !feed_->live()) feed_->play(playback_.playing.value_or(false));
}

void Session::notify(const std::string& text, bool bad) {
  fmt::print(stderr, "{}\n", text);
  std::erase_if(notices_, [&](const Notice& notice) { return notice.text == text; });
  if (notices_.size() == 3) notices_.pop_front();
  notices_.push_back({text, bad, Clock::now() + (bad ? 7s : 3s)});
  dirty_ = true;
}

bool Session::attempt(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    notify(error.what(), true);
    return false;
  }
}

bool Session::putOff(std::function<void()> action) {
  if (busy_) enqueue(std::move(action));
  return busy_;
}

std::vector<Control> Session::controls() const {
  if (broken_) return {};
  return busy_ ? controlsWhileBusy_ : spec().controls(pipeline_->settings());
}

bool Session::showsAnimation() const {
  return pipeline_->usesTime() && !captured_.videoTime && feed_->timeline().length == 1;
}

bool Session::clockTicks() const {
  return pipeline_->usesTime() && frame_ && !captured_.videoTime && !feed_->live() && !feed_->playing() &&
         inputs_.clockRuns() && runProblem_.empty();
}

std::optional<Clock::time_point> Session::due() const {
  if (stale_ || reloadDue_ || hasQueued()) return Clock::time_point();
  return clockTicks() ? inputs_.nextTick() : feed_->due();
}

void Session::togglePlaying() { return showsAnimation() ? inputs_.runClock(!playing()) : feed_->play(!playing()); }

void Session::setMouse(cv::Point2f position, bool down) {
  if (!pipeline_->usesMouse() || putOff([=, this] { setMouse(position, down); })) return;
  inputs_.setMouse(position, down);
  stale_ = stale_ || !playing();
}

void Session::catchUp() {
  if (stale_ && runs_ == 0 && !busy_ && !reloadDue_) analyse();
}

bool Session::update() {
  // An action may run a slow frame, during which more are queued.
  while (hasQueued()) {
    const std::function<void()> action = std::move(queued_.front());
    queued_.pop_front();
    action();
    dirty_ = true;
  }
  if (sourceWatch_.saved() || reloadDue_) reloadSource();
  if (std::optional<CapturedFrame> captured = feed_->take()) accept(std::move(*captured));
  if (clockTicks() && Clock::now() >= inputs_.nextTick()) {
    inputs_.tick();
    ranOnFrame_ = false;
    stale_ = unpresented_ = true;
    captured_.time = Clock::now();
  }
  if (stale_ && !reloadDue_) analyse();
  if (report(outage_, feed_->outage())) dirty_ = true;
  if (std::erase_if(notices_, [](const Notice& notice) { return notice.until < Clock::now(); }) > 0) dirty_ = true;
  return std::exchange(dirty_, false);
}

void Session::reloadSource() {
  reloadDue_ = false;
  fileProblem_.clear();
  Settings settings = pipeline_->settings();
  try {
    spec().source->reread(settings);
    std::unique_ptr<Pipeline> next = makePipeline(spec(), context_, settings);
    // Some mistakes show only with a frame, so a new version runs one before the old is let go.
    if (frame_ && !whileDrawing(true, [&] { run(*next); })) return;
    next->reset();
    setPipeline({std::move(next)});
    const std::filesystem::path file = std::get<std::string>(sourceOption(spec()).get(settings));
    notify("Reloaded " + asText(file.filename()));
  } catch (const Error& error) {
    sourceWatch_.add(spec().source->files(settings));  // The mistake may be in a new include.
    report(fileProblem_,
           fmt::format("{}\n{}", error.what(), broken_ ? kWaiting : "The last good version is still running."));
    dirty_ = true;
  }
}

void Session::accept(CapturedFrame captured) {
  captured_ = std::move(captured);
  ++framesTaken_;
  ranOnFrame_ = false;
  inputs_.forgetPicture();
  frame_.reset();
  stale_ = true;
  if (!captured_.follows) pipeline_->reset();
  // A camera that has come back counts its time from 0 again.
  const double before = std::exchange(
      videoTime_, captured_.videoTime.value_or(videoTime_ + (1 / std::max(captured_.framesPerSecond, 0.01))));
  counting_.nextFrame(videoTime_, captured_.follows && videoTime_ >= before);
  try {
    if (!captured_.problem.empty()) fail(ErrorKind::File, "{}", captured_.problem);
    cv::Mat& image = captured_.image;
    const double scale = (context_.limits().textureSize - 1.0) / std::max(image.cols, image.rows);
    if (scale < 1) {
      const cv::Size size(std::max(1, cvRound(image.cols * scale)), std::max(1, cvRound(image.rows * scale)));
      notify(fmt::format("{} is reduced to {}x{}, to fit in a texture", captured_.name, size.width, size.height));
      cv::resize(image, image, size, 0, 0, cv::INTER_AREA);
    }
    frame_ = painter_.upload(image);
    unpresented_ = true;
  } catch (const Error& error) {
    captured_.problem = fmt::format("{}: {}", captured_.name, error.what());
    fmt::print(stderr, "{}\n", captured_.problem);
    failed_ = true;
  }
}

int Session::frameNumber() const { return feed_->live() ? framesTaken_ - 1 : feed_->timeline().position; }

Result Session::run(Pipeline& pipeline) {
  const bool moves = captured_.videoTime || feed_->live() || feed_->playing();
  return pipeline.run(
      inputs_.prepare(pipeline, captured_, *frame_, frameNumber(), moves ? videoTime_ : inputs_.clock()));
}

bool Session::whileDrawing(bool maybeSlow, const std::function<void()>& work) {
  if (!maybeSlow) {
    work();
    return true;
  }
  controlsWhileBusy_ = controls();
  busy_ = true;
  const std::shared_ptr<void> restore(nullptr, [this](void* /*none*/) { busy_ = false; });
  const engine::Pacing pacing([this] {
    if (spec().source && sourceWatch_.saved()) throw Superseded();
    whileBusy_();
  });
  try {
    work();
  } catch (const Superseded&) {
    reloadDue_ = true;
  }
  return !reloadDue_;
}

void Session::analyse() {
  dirty_ = true;
  stale_ = false;
  // The drawing stays, for the picture that is shown during a slow frame.
  result_.reset();
  if (!frame_ || broken_) return setResult({});
  const Clock::time_point start = Clock::now();
  try {
    if (ranOnFrame_) pipeline_->rewind();
    const bool finished = whileDrawing(runs_ == 0 || ranOnFrame_ || pipelineMilliseconds_ > kSlowMilliseconds, [this] {
      if (!counting_.appliesTo(spec())) return setResult(run(*pipeline_));
      std::tie(result_, drawing_) = counting_.run(*pipeline_, *frame_);
    });
    stale_ = !finished;
    if (stale_) return;
    ranOnFrame_ = true;
    runProblem_.clear();
  } catch (const Error& error) {
    setResult({});
    report(runProblem_, error.what());
    failed_ = true;
    return;
  }
  pipelineMilliseconds_ = 1000 * seconds(Clock::now() - start);
  std::vector<PassTime> times = pipeline_->passTimes();
  for (PassTime& time : times) {
    const auto before = std::ranges::find(passTimes_, time.name, &PassTime::name);
    if (before != passTimes_.end() && !firstRun() && feed_->playing())
      time.milliseconds = std::lerp(before->milliseconds, time.milliseconds, 0.15);
  }
  passTimes_ = times;
  ++runs_;
  addDueTracks();
}

void Session::addDueTracks() {
  for (const batch::Outline& pending : std::exchange(pendingTracks_, {})) {
    if (pending.frame.value_or(0) <= frameNumber()) {
      addTrack(pending.quad);
    } else {
      pendingTracks_.push_back(pending);
    }
  }
}

void Session::setResult(std::optional<Result> result) {
  drawing_ = result && spec().draw ? spec().draw(*result, frame_->size) : Drawing();
  result_ = std::move(result);
}

std::span<const Track> Session::tracks() const {
  if (!result_ || !tracksObjects(spec())) return {};
  return result_->items<Track>();
}

TextureView Session::pictureTexture() {
  const std::string name = pipeline_->picture();
  return result_ && !name.empty() ? pipeline_->texture(name) : *frame_;
}

void Session::presented() {
  if (!unpresented_) return;
  unpresented_ = false;
  const Clock::time_point now = Clock::now();
  timings_.add({now, 1000 * seconds(now - captured_.time), pipelineMilliseconds_});
  if (recordFirstFrame_) {
    recordFirstFrame_ = false;
    record(true);
  } else if (recorder_) {
    addToRecording();
  }
}

void Session::setPipeline(Selection::Made made) {
  setResult({});
  pipeline_ = std::move(made.pipeline);
  broken_ = !made.mistake.empty();
  ranOnFrame_ = false;
  selection_.settings[&spec()] = pipeline_->settings();
  selection_.variants[spec().command()] = &spec();
  if (spec().source) sourceWatch_.add(spec().source->files(pipeline_->settings()));
  report(fileProblem_, broken_ ? fmt::format("{}\n{}", made.mistake, kWaiting) : "");
  for (const std::string& note : spec().source ? pipeline_->notes() : Names()) notify(note);
  runProblem_.clear();
  passTimes_.clear();
  runs_ = 0;
  stale_ = true;
}

void Session::rebuild(const Selection& selection) {
  Selection::Made next = selection.make(context_);
  // A new tracker takes the objects up where the old one left them.
  for (const Track& track : tracks()) {
    if (track.state == TrackState::Tracking) pendingTracks_.push_back({.asTyped = {}, .quad = track.quad});
  }
  if (!tracksObjects(next.pipeline->spec())) pendingTracks_.clear();
  if (selection.spec != selection_.spec) counting_.restart();
  selection_ = selection;
  sourceWatch_ = {};
  setPipeline(std::move(next));
}

void Session::rebuildWith(const std::function<void(Selection&)>& edit) {
  attempt([&] {
    Selection next = selection_;
    edit(next);
    rebuild(next);
  });
}

void Session::select(const Spec& spec) {
  if (putOff([this, &spec] { select(spec); })) return;
  if (spec.name != selection_.spec->command()) rebuildWith([&](Selection& next) { next.choose(spec); });
}

void Session::setExecutor(Executor executor) {
  if (putOff([=, this] { setExecutor(executor); })) return;
  rebuildWith([&](Selection& next) { next.executor = executor; });
}

void Session::adjust(const Control& control, double value) {
  if (takesWholeNumbers(control)) value = std::round(value);
  if (putOff([=, this, owner = &spec()] {
        if (owner == &spec()) adjust(control, value);
      })) {
    const auto shown = std::ranges::find(controlsWhileBusy_, control.name, &Control::name);
    if (shown != controlsWhileBusy_.end()) shown->value = value;
    return;
  }
  if (!control.live) return rebuildWith([&](Selection& next) { control.set(next.settings.at(next.spec), value); });
  if (!attempt([&] { pipeline_->set(control.name, value); })) return;
  selection_.settings[&spec()] = pipeline_->settings();
  stale_ = true;
}

void Session::addTrack(const Quad& quad) {
  if (putOff([=, this] { addTrack(quad); })) return;
  const auto tracker = std::ranges::find(catalog(), Spec::History::Objects, &Spec::history);
  if (!tracksObjects(spec()) && tracker != catalog().end()) select(**tracker);
  catchUp();
  if (!tracksObjects(spec()) || !result_) return;
  attempt([&] { setResult(pipeline_->add(Frame(*frame_), quad)); });
  dirty_ = true;
}

void Session::removeLastTrack() {
  if (putOff([this] { removeLastTrack(); })) return;
  if (!tracks().empty()) setResult(pipeline_->remove(tracks().back().id));
}

void Session::removeTrackAt(cv::Point2f point) {
  if (putOff([=, this] { removeTrackAt(point); })) return;
  const Track* chosen = nullptr;
  for (const Track& track : tracks()) {
    const bool smaller = chosen == nullptr || track.box.area() < chosen->box.area();
    if (smaller && cv::pointPolygonTest(track.quad, point, false) >= 0) chosen = &track;
  }
  if (chosen != nullptr) setResult(pipeline_->remove(chosen->id));
}

bool Session::mayCount() {
  if (!following::givesDetections(spec())) notify("Identities and counting are for people, faces, detect and pose");
  return following::givesDetections(spec());
}

void Session::toggleIds() {
  if (putOff([this] { toggleIds(); }) || !mayCount()) return;
  counting_.toggleIds();
  notify(counting().enabled() ? "Identities are on" : "Identities are off");
  stale_ = true;
}

void Session::addShape(const std::vector<cv::Point2f>& points) {
  if (putOff([=, this] { addShape(points); })) return;
  if (attempt([&] { counting_.addShape(points); })) showFlags();
}

void Session::removeShape() {
  if (putOff([this] { removeShape(); })) return;
  if (counting_.removeShape()) showFlags();
}

void Session::showFlags() {
  notify(counting().counts() ? following::flagsFor(counting()) : "No lines or zones");
  stale_ = true;
}

void Session::open(const std::vector<std::string>& files) {
  if (putOff([=, this] { open(files); })) return;
  std::vector<std::string> inputs;
  for (const std::string& file : files) {
    attempt([&] {
      Selection next = selection_;
      if (next.takeFile(file)) return rebuild(next);
      inputs.push_back(file);
    });
  }
  std::ranges::sort(inputs, media::naturallyBefore);
  playback_.playing.reset();
  if (inputs.empty() || !attempt([&] { feed_ = openFeed(inputs, playback_, wake_); })) return;
  while (!tracks().empty()) removeLastTrack();
  pendingTracks_.clear();
  if (tracksObjects(spec())) feed_->play(false);
}

void Session::screenshot(const cv::Mat& window) {
  if (!attempt([&] { notify("Saved " + asText(saveScreenshot(folder_, window))); })) failed_ = true;
}

cv::Mat Session::pictureToRecord() {
  if (!result_ || pipeline_->picture().empty()) return captured_.image;
  const TextureView picture = pictureTexture();
  return regression::pictureOf(context_.read(picture), picture.format);
}

void Session::record(bool on) {
  if (putOff([=, this] { record(on); }) || on == recording()) return;
  if (on && !frame_) return notify("There is no frame to record yet");
  const bool done = attempt([&] {
    if (!on) return notify("Saved " + asText(recorder_->finish()));
    recorder_.emplace(folder_, pictureToRecord().size(), captured_.framesPerSecond);
    recordedUntil_ = captured_.time;
    if (!unpresented_) addToRecording();
  });
  if (!on) recorder_.reset();
  if (!done) failed_ = true;
  dirty_ = true;
}

void Session::addToRecording() {
  const auto period = std::chrono::duration_cast<Clock::duration>(1s / captured_.framesPerSecond);
  // A pause or a stall is left out.
  if (!feed_->live() || captured_.time - recordedUntil_ > 2s) recordedUntil_ = captured_.time;
  const int lateBy = std::max<int>(0, (captured_.time - recordedUntil_) / period);
  recordedUntil_ += (lateBy + 1) * period;
  recorder_->add(pictureToRecord(), drawing_, lateBy);
}

}  // namespace fragsight::viewer
