#include "apps/viewer/session.hpp"

#include <opencv2/imgproc.hpp>
#include <set>

#include "apps/batch/files.hpp"
#include "apps/media/sources.hpp"
#include "apps/regression/texture_values.hpp"
#include "engine/fail.hpp"

namespace fragsight::viewer {
namespace {

using namespace std::chrono_literals;

/// Says so on standard error, and whether it differs.
bool report(std::string& held, const std::string& text) {
  if (held == text) return false;
  held = text;
  if (!text.empty()) fmt::print(stderr, "{}\n", text);
  return true;
}

}  // namespace

Session::Session(const Context& context, const Settings& settings, Wake wake)
    : context_(context),
      choices_(settings.choices),
      playback_(settings.playback),
      folder_(settings.folder),
      wake_(std::move(wake)),
      painter_(context),
      analysis_(makeAnalysis(context, choices_)),
      feed_(openFeed({settings.input}, playback_, wake_)),
      toFollow_(settings.objects),
      recordFirstFrame_(settings.record) {
  // There is nothing to track until a box has been dragged, which is easier on a still frame.
  if (choices_.kind == Kind::Track && toFollow_.empty() && !feed_->live())
    feed_->play(playback_.playing.value_or(false));
}

void Session::notify(const std::string& text, bool bad) {
  fmt::print(stderr, "{}\n", text);
  std::erase_if(notices_, [&](const Notice& notice) { return notice.text == text; });
  if (notices_.size() == 3) notices_.pop_front();
  notices_.push_back({text, bad, Clock::now() + (bad ? 7s : 3s)});
  news_ = true;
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

bool Session::update() {
  refreshFiles();
  if (std::optional<Shot> shot = feed_->take()) accept(std::move(*shot));
  if (std::exchange(stale_, false)) analyse();
  if (report(trouble_, feed_->trouble())) news_ = true;
  if (std::erase_if(notices_, [](const Notice& notice) { return notice.until < Clock::now(); }) > 0) news_ = true;
  return std::exchange(news_, false);
}

void Session::refreshFiles() {
  try {
    if (!analysis_->refresh(choices_, frame_)) return;
    fileProblem_.clear();
    passTimes_.clear();
    runs_ = 0;
    stale_ = true;
    notify("Reloaded " + batch::asText(choices_.shader.filename()));
  } catch (const Error& error) {
    report(fileProblem_, fmt::format("{}\nThe last good version is still running.", error.what()));
    news_ = true;
  }
}

void Session::accept(Shot shot) {
  shot_ = std::move(shot);
  frame_.reset();
  stale_ = true;
  if (!shot_.follows) analysis_->cut();
  try {
    if (!shot_.problem.empty()) fail(ErrorKind::File, "{}", shot_.problem);
    cv::Mat& image = shot_.image;
    const double scale = (context_.limits().textureSize - 1.0) / std::max(image.cols, image.rows);
    if (scale < 1) {
      const cv::Size size(std::max(1, cvRound(image.cols * scale)), std::max(1, cvRound(image.rows * scale)));
      notify(fmt::format("{} is reduced to {}x{}, to fit in a texture", shot_.name, size.width, size.height));
      cv::resize(image, image, size, 0, 0, cv::INTER_AREA);
    }
    frame_ = painter_.upload(image);
    fresh_ = true;
  } catch (const Error& error) {
    shot_.problem = fmt::format("{}: {}", shot_.name, error.what());
    fmt::print(stderr, "{}\n", shot_.problem);
    failed_ = true;
  }
}

void Session::analyse() {
  news_ = true;
  findings_.reset();
  if (!frame_) return;
  const Clock::time_point start = Clock::now();
  try {
    findings_ = analysis_->run(*frame_);
    runProblem_.clear();
  } catch (const Error& error) {
    report(runProblem_, error.what());
    failed_ = true;
    return;
  }
  pipelineMilliseconds_ = 1000 * seconds(Clock::now() - start);
  std::vector<PassTime> times = analysis_->passTimes();
  for (PassTime& time : times) {
    const auto before = std::ranges::find(passTimes_, time.name, &PassTime::name);
    if (before != passTimes_.end() && !firstRun() && feed_->playing())
      time.milliseconds = std::lerp(before->milliseconds, time.milliseconds, 0.15);
  }
  passTimes_ = times;
  ++runs_;
  for (const Quad& quad : std::exchange(toFollow_, {})) follow(quad);
}

void Session::presented() {
  if (!std::exchange(fresh_, false)) return;
  const Clock::time_point now = Clock::now();
  timings_.add({now, 1000 * seconds(now - shot_.captured), pipelineMilliseconds_});
  if (std::exchange(recordFirstFrame_, false)) {
    record(true);
  } else if (recorder_) {
    addToRecording();
  }
}

void Session::change(const std::function<void(Choices&)>& edit, bool rebuild) {
  Choices next = choices_;
  const bool done = attempt([&] {
    edit(next);
    if (!rebuild) return analysis_->tune(next);
    analysis_ = makeAnalysis(context_, next);
  });
  if (!done) return;
  choices_ = next;
  stale_ = true;
  if (!rebuild) return;
  // A new tracker takes the objects up where the old one left them.
  for (const Track& track : std::exchange(findings_, std::nullopt).value_or(Findings()).tracks) {
    if (next.kind == Kind::Track && track.state == TrackState::Tracking) toFollow_.push_back(track.quad);
  }
  if (next.kind != Kind::Track) toFollow_.clear();
  fileProblem_.clear();
  runProblem_.clear();
  passTimes_.clear();
  runs_ = 0;
  analyse();
  stale_ = false;
}

void Session::turn(const Knob& knob, double value) {
  change([&](Choices& choices) { knob.set(choices, knob.type == Knob::Type::Real ? value : std::round(value)); },
         knob.rebuilds);
}

void Session::follow(const Quad& quad) {
  if (choices_.kind != Kind::Track) change([](Choices& choices) { choices.kind = Kind::Track; });
  if (choices_.kind != Kind::Track || !findings_) return;
  attempt([&] { findings_->tracks.push_back(analysis_->follow(*frame_, quad)); });
  news_ = true;
}

void Session::forgetLastTrack() {
  if (!findings_ || findings_->tracks.empty()) return;
  analysis_->forget(findings_->tracks.back().id);
  findings_->tracks.pop_back();
}

void Session::open(const std::vector<std::string>& files) {
  std::vector<std::string> inputs;
  for (const std::string& file : files) {
    const std::string type = media::lowerCaseExtension(file);
    if (type == ".glsl") {
      change([&](Choices& choices) {
        choices.kind = Kind::Shader;
        choices.shader = file;
        choices.parameters.clear();
      });
    } else if (std::set<std::string>{".safetensors", ".xml", ".yml", ".yaml", ".json", ".gz"}.contains(type)) {
      openModel(file);
    } else {
      inputs.push_back(file);
    }
  }
  std::ranges::sort(inputs, media::naturallyBefore);
  playback_.playing.reset();
  if (inputs.empty() || !attempt([&] { feed_ = openFeed(inputs, playback_, wake_); })) return;
  while (findings_ && !findings_->tracks.empty()) forgetLastTrack();
  if (choices_.kind == Kind::Track) feed_->play(false);
}

void Session::openModel(const std::filesystem::path& file) {
  const auto loads = [](const auto& load) {
    try {
      load();
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  change([&](Choices& choices) {
    if (loads([&] { choices.faceModel = FaceModel::load(file); })) {
      choices.kind = Kind::Faces;
    } else if (loads([&] { choices.sceneModel = SceneModel::load(file); })) {
      choices.kind = Kind::Scenes;
    } else {
      choices.detect = {HogModel::load(file), {}};
      choices.kind = Kind::Detect;
    }
  });
}

void Session::screenshot(const cv::Mat& window) {
  if (!attempt([&] { notify("Saved " + batch::asText(saveScreenshot(folder_, window))); })) failed_ = true;
}

cv::Mat Session::pictureToRecord() const {
  if (!findings_ || analysis_->result().empty()) return shot_.image;
  const TextureView result = analysis_->texture(analysis_->result());
  return regression::pictureOf(context_.read(result), result.format);
}

void Session::record(bool on) {
  if (on == recording()) return;
  if (on && !frame_) return notify("There is no frame to record yet");
  const bool done = attempt([&] {
    if (!on) return notify("Saved " + batch::asText(recorder_->finish()));
    recorder_.emplace(folder_, pictureToRecord().size(), shot_.framesPerSecond);
    recordedUntil_ = shot_.captured;
    if (!fresh_) addToRecording();
  });
  if (!on) recorder_.reset();
  if (!done) failed_ = true;
  news_ = true;
}

void Session::addToRecording() {
  const auto period = std::chrono::duration_cast<Clock::duration>(1s / shot_.framesPerSecond);
  // A pause or a stall is left out.
  if (!feed_->live() || shot_.captured - recordedUntil_ > 2s) recordedUntil_ = shot_.captured;
  const int lateBy = std::max<int>(0, (shot_.captured - recordedUntil_) / period);
  recordedUntil_ += (lateBy + 1) * period;
  recorder_->add(pictureToRecord(), findings_.value_or(Findings()), lateBy);
}

}  // namespace fragsight::viewer
