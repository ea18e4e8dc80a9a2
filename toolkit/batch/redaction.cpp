#include "toolkit/batch/redaction.hpp"

#include "toolkit/batch/progress.hpp"

namespace fragsight::batch {
namespace {

/// Past this, a video of large or very many frames looks less far ahead.
constexpr double kMaxWaitingPixels = 400e6;

std::vector<Observation> observationsIn(const Result& result, const Schema& schema) {
  std::vector<Observation> observations;
  for (const ScoredBox& found :
       boxesOf({.source = {}, .records = schema.records(result, Schema::Purpose::File)}, schema))
    observations.push_back({found.box, static_cast<float>(found.score), found.classId});
  return observations;
}

}  // namespace

Redaction::Redaction(const Settings& settings, const Inputs& inputs, const Task& task, Writer& writer)
    : settings_(settings),
      inputs_(inputs),
      schema_(task.pipeline.spec().schema),
      writer_(writer),
      redactor_(task.pipeline.context(),
                {settings.redaction.style, settings.redaction.margin, task.pipeline.executor()}) {}

void Redaction::add(InputFrame frame, std::optional<Result> result) {
  const std::size_t key = frame.stream;
  Stream& stream = streams_.try_emplace(key, Stream{following::HiddenRegions(settings_.redactHold)}).first->second;
  if (result) {
    stream.time = std::max(stream.time, frame.time.value_or(0));
    stream.regions.add(stream.time, observationsIn(*result, schema_));
  }
  const bool ends = frame.endsStream;
  stream.pixels += frame.picture.size().area();
  stream.frames.push_back({std::move(frame), std::move(result), stream.time});
  const auto isDue = [&](const Held& oldest) {
    return !oldest.result || stream.time - oldest.time >= stream.regions.lookAhead() ||
           stream.pixels > kMaxWaitingPixels;
  };
  while (!stream.frames.empty() && isDue(stream.frames.front())) releaseOldest(stream);
  if (ends) end(key);
}

void Redaction::end(std::size_t key) {
  Stream& stream = streams_.at(key);
  while (!stream.frames.empty()) releaseOldest(stream);
  if (stream.copied && !stream.hidden && untouched_++ == 0) firstUntouched_ = key;
  streams_.erase(key);
}

void Redaction::releaseOldest(Stream& stream) {
  auto [frame, result, time] = std::move(stream.frames.front());
  stream.frames.pop_front();
  stream.pixels -= frame.picture.size().area();
  if (result) {
    media::VideoPicture copy = frame.picture;
    // A drawing and crops need the picture as it was.
    cv::Mat& pixels = copy.planes ? copy.planes->bytes : copy.image;
    if (settings_.drawFolder || settings_.cropsFolder) pixels = pixels.clone();
    const std::vector<cv::Rect2f> regions = stream.regions.at(time);
    stream.copied = true;
    stream.hidden = stream.hidden || !regions.empty();
    if (copy.planes) {
      redactPlanes(redactor_, *copy.planes, regions);
    } else {
      redactor_.redact(copy.image, regions);
    }
    frame.redacted = std::move(copy);
  }
  writer_.add(std::move(frame), std::move(result));
}

void Redaction::flush() {
  while (!streams_.empty()) end(streams_.begin()->first);
  if (untouched_ == 0) return;
  say(fmt::format("nothing was found to hide in {}{}", inputs_.streamOf(firstUntouched_),
                  untouched_ > 1 ? fmt::format(" and {} more", untouched_ - 1) : ""));
}

}  // namespace fragsight::batch
