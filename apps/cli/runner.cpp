#include "apps/cli/runner.hpp"

#include <fmt/core.h>

#include <csignal>
#include <utility>

#include "apps/media/drawing.hpp"

namespace fragsight::cli {
namespace {

using Kind = media::Source::Kind;

volatile std::sig_atomic_t interrupted = 0;

void onInterrupt(int signal) {
  interrupted = 1;
  std::signal(signal, SIG_DFL);  // A second one ends the program at once.
}

media::Video open(const media::Source& source) {
  if (source.kind == Kind::Camera) return media::openCamera(source.camera);
  if (source.kind == Kind::Video) return media::openVideo(source.path);
  return {[image = media::readImage(source.path)]() mutable { return std::exchange(image, {}); }};
}

/// Runs a step, and gives the cause if it fails through the input's fault. A fault of the device ends the run.
template <typename Step>
std::string inputProblem(Step step) {
  try {
    step();
    return {};
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Device || error.kind() == ErrorKind::Shader) throw;
    return error.what();
  }
}

}  // namespace

bool Runner::run(std::span<const media::Source> sources) {
  std::signal(SIGINT, onInterrupt);
  bool allRead = true;
  for (const media::Source& source : sources) {
    if (interrupted != 0) break;
    const std::string problem = source.problem.empty() ? feed(source) : source.problem;
    if (problem.empty()) continue;
    finishUntil(0);
    results_.writeError(source, problem);
    fmt::print(stderr, "fragsight: {}: {}\n", source.path.string(), problem);
    allRead = false;
  }
  finishUntil(0);
  return allRead && interrupted == 0;
}

std::string Runner::feed(const media::Source& source) {
  media::Video video;
  std::string problem = inputProblem([&] { video = open(source); });
  for (int index = 0; problem.empty() && index < mostFrames_ && interrupted == 0; ++index) {
    const cv::Mat image = video.next();
    if (image.empty() && source.kind == Kind::Camera) return "the camera stopped giving frames";
    if (image.empty()) return index == 0 ? "the video has no frame that can be decoded" : "";
    problem = inputProblem([&] { detector_.submit(image); });
    if (problem.empty()) inFlight_.push_back({&source, index, video.framesPerSecond, image});
    finishUntil(source.kind == Kind::Camera ? 0 : 1);  // A live result should not wait for the next frame.
  }
  return problem;
}

void Runner::finishUntil(std::size_t inFlight) {
  for (; inFlight_.size() > inFlight; inFlight_.pop_front()) {
    const auto& [source, index, framesPerSecond, image] = inFlight_.front();
    const std::vector<Detection> detections = detector_.collect();
    results_.writeFrame(*source, index, image.size(), detections);
    if (drawings_ != nullptr)
      drawings_->write(*source, index, framesPerSecond, media::drawDetections(image, detections));
  }
}

}  // namespace fragsight::cli
