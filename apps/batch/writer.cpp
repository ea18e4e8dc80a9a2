#include "apps/batch/writer.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

namespace fragsight::batch {
namespace {

constexpr std::size_t kFramesForThread = 4;
constexpr std::size_t kPixelsForThread = 12'000'000;

double shareDone(const Position& position, std::size_t sources) {
  // Any amount of a video will do: `Progress` takes the true one from the first frame.
  return (static_cast<double>(position.source) + (position.lines > 0 ? 0.5 : 0)) / static_cast<double>(sources);
}

}  // namespace

struct Writer::Output {
  Frame frame;
  std::vector<Json> lines;
  cv::Mat drawing{};
};

Writer::Writer(const Settings& settings, const Inputs& inputs, Results& results, Pictures& pictures)
    : inputs_(inputs),
      results_(results),
      pictures_(pictures),
      toTerminal_(settings.output.empty() && isatty(STDOUT_FILENO) != 0),
      progress_(shareDone(results.earlier().next, inputs.size())),
      outputs_(kPixelsForThread * settings.threads),
      painters_(pictures.any() ? settings.threads : 0),
      writing_(std::async(std::launch::async, [this] { writeAll(); })) {}

Writer::~Writer() { outputs_.close(); }

Writer::Output Writer::outputOf(Frame frame, const Findings& findings) const {
  Json shared{{"source", asText(inputs_.path(frame.source))}};
  if (!frame.error.empty()) {
    shared["error"] = frame.error;
    return {std::move(frame), std::vector(1, shared)};
  }
  shared["frame"] = frame.index;
  shared["width"] = frame.size.width;
  shared["height"] = frame.size.height;
  cv::Mat drawing = pictures_.make(frame, findings);
  frame.image.release();
  return {std::move(frame), findings.describe(shared), std::move(drawing)};
}

void Writer::add(Frame frame, Findings findings) {
  const std::size_t weight =
      std::max<std::size_t>(kPixelsForThread / kFramesForThread, pictures_.any() ? frame.size.area() : 0);
  auto work = [this, frame = std::move(frame), findings = std::move(findings)]() mutable {
    return outputOf(std::move(frame), std::exchange(findings, {}));
  };
  auto output = pictures_.any() ? painters_.run(std::move(work)) : std::async(std::launch::deferred, std::move(work));
  if (!outputs_.push(std::move(output), weight)) writing_.get();
}

void Writer::writeAll() {
  const Closer closer(outputs_);
  while (auto output = outputs_.pop()) {
    if (isUnderWay(*output)) results_.flush();
    write(output->get());
    if (outputs_.starved()) results_.flush();
  }
  results_.flush();
}

void Writer::write(const Output& output) {
  const Frame& frame = output.frame;
  pictures_.append(frame, output.drawing);
  if (toTerminal_ || !frame.error.empty()) progress_.clear();
  for (const Json& line : output.lines) results_.add(frame.source, line);
  if (toTerminal_) results_.flush();
  if (!frame.error.empty()) say(fmt::format("{}: {}", inputs_.path(frame.source), frame.error));
  progress_.addFrame((static_cast<double>(frame.source) + frame.share) / static_cast<double>(inputs_.size()));
}

void Writer::finish(bool complete) {
  outputs_.close();
  writing_.get();
  pictures_.close();
  progress_.clear();
  results_.close(complete);
  progress_.finish();
}

}  // namespace fragsight::batch
