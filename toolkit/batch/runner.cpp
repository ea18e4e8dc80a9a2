#include "toolkit/batch/runner.hpp"

#include <malloc.h>

#include <cmath>
#include <opencv2/core/utility.hpp>
#include <utility>

#include "engine/fail.hpp"
#include "toolkit/batch/in_flight_queue.hpp"
#include "toolkit/batch/interrupts.hpp"
#include "toolkit/batch/reader.hpp"

namespace fragsight::batch {
namespace {

void check(const Settings& settings, const Task& task) {
  requireAtLeast("--frames", settings.frames, 1);
  requireAtLeast("--stride", settings.stride, 1);
  requireRange("--start", settings.start, 0, 1e9);
  if (!(settings.end > settings.start))
    fail(ErrorKind::Argument, "--end is {:g}; it must be later than the start", settings.end);
  requireRange("--timeout", settings.timeout, 0.1, 1e6);
  requireAtLeast("--reconnect", settings.reconnects, 0);
  requireRange("--quality", settings.encoding.quality.value_or(1), 1, 51);
  requireRange("--threads", settings.threads, 1, 1024);
  requireAtLeast("the number of shards", settings.shard.count, 1);
  requireRange("the shard", settings.shard.index, 0, settings.shard.count - 1);
  const bool holdsBoxes = settings.format != ResultFormat::JsonLines && settings.format != ResultFormat::Csv;
  if (holdsBoxes && task.schema().objects.empty())
    fail(ErrorKind::Argument, "COCO, MOT and YOLO hold boxes, and this command gives none; use --format jsonl or csv");
  requireRange("--redact-margin", settings.redaction.margin, 0, 10);
  requireRange("--redact-hold", settings.redactHold, 0, 10);
  requireRange("--fps", settings.framesPerSecond.value_or(1), 1e-4, 1e5);
  const following::Follower checked(settings.following, false);
  if (settings.cropsFolder == "") fail(ErrorKind::Argument, "--crops needs a folder's name");
  requireRange("--crop-margin", settings.cropMargin, 0, 10);
  requireRange("--crop-size", settings.cropSize.value_or(1), 1, 4096);
  if (settings.cocoIds && settings.format != ResultFormat::Coco)
    fail(ErrorKind::Argument, "--coco-ids needs --format coco");
  if (settings.yoloScores && settings.format != ResultFormat::Yolo)
    fail(ErrorKind::Argument, "--yolo-scores needs --format yolo");
}

void noteIgnoredTimes(const Settings& settings, const Inputs& inputs) {
  const bool given = settings.start > 0 || std::isfinite(settings.end);
  const bool stills = inputs.count(media::Source::Kind::Image) == inputs.size() && !inputs.foldersAreVideos();
  // An input that is missing may have been meant for a video.
  if (given && stills && inputs.source(0).problem.empty())
    say("--start and --end are for video, so they leave out none of these pictures");
}

/// A frame in CUDA's memory waits a moment for others, with which it shares a GL-CUDA switch.
std::vector<InputFrame> withCompany(InputFrame first, Reader& reader, const Pipeline& pipeline) {
  constexpr std::size_t kMaxTogether = 16;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(5);
  const bool waits = first.prepared && dataOf(*first.prepared).isInCuda() && !pipeline.takesPlanesOnDevice();
  std::vector<InputFrame> frames;
  frames.push_back(std::move(first));
  while (waits && frames.size() < kMaxTogether && reader.readyBy(deadline)) {
    std::optional<InputFrame> next = reader.next();
    if (!next) break;
    frames.push_back(std::move(*next));
  }
  return frames;
}

/// Otherwise each picture's memory goes back to the kernel, and all decoding threads wait for its page faults.
void keepFreedMemory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_TOP_PAD, 16 << 20);
}

/// While it lives, OpenCV runs each call on its caller's thread.
class WithoutOpenCvThreads {
 public:
  WithoutOpenCvThreads() { cv::setNumThreads(0); }
  ~WithoutOpenCvThreads() { cv::setNumThreads(before_); }
  WithoutOpenCvThreads(const WithoutOpenCvThreads&) = delete;
  WithoutOpenCvThreads& operator=(const WithoutOpenCvThreads&) = delete;

 private:
  int before_ = cv::getNumThreads();
};

/// Whether decoding many pictures takes every core. A pipeline that does CUDA's stages on the host still needs
/// OpenCV's threads.
bool keepsCoresBusy(const Settings& settings, const Task& task, const Inputs& inputs) {
  const bool worksOnHost = task.pipeline.spec().find("cuda") != nullptr && !task.pipeline.usesCuda();
  return !worksOnHost && task.sequence == Sequence::None &&
         std::cmp_greater(inputs.count(media::Source::Kind::Image), settings.threads);
}

/// Gives the first frame's result, if there are objects to follow from it.
std::optional<Result> addObjects(const Settings& settings, const Task& task, const Inputs& inputs,
                                 std::optional<InputFrame>& first, PendingObjects& objects) {
  std::optional<Result> added;
  if (first && first->isMark && !settings.objects.empty())
    fail(ErrorKind::Argument, "{} has no frame from --start on", inputs.path(first->source));
  if (task.sequence == Sequence::AllInputs && first && !first->isMark) {
    if (!first->error.empty())
      fail(ErrorKind::File, "the first frame cannot be read from {}: {}", inputs.path(first->source), first->error);
    added = objects.add(*first);
    if (!first->problems.empty()) fail(ErrorKind::Argument, "{}", first->problems.front());
  }
  return added;
}

/// True unless it was interrupted.
bool runFrames(std::optional<InputFrame> frame, Reader& reader, const Pipeline& pipeline, InFlightQueue& queue) {
  const auto soon = [] { return std::chrono::steady_clock::now() + std::chrono::milliseconds(10); };
  for (; frame; frame = reader.next()) {
    queue.push(withCompany(std::move(*frame), reader, pipeline));
    // Waiting a little keeps the GPU's batches full, but no result waits long for a frame that is yet to come.
    const auto deadline = soon();
    while (!queue.empty() && !reader.readyBy(deadline)) queue.pop();
    while (!interrupted && !reader.readyBy(soon())) continue;
    if (interrupted) break;
  }
  queue.drain();
  return !frame;
}

}  // namespace

bool run(const Settings& settings, Pipeline& pipeline) {
  keepFreedMemory();
  Task task(settings, pipeline);
  check(settings, task);
  std::ranges::for_each(pipeline.notes(), say);
  const Inputs inputs(settings, task.files);
  noteIgnoredTimes(settings, inputs);
  if (inputs.foldersAreVideos()) task.sequence = Sequence::AllInputs;
  if (settings.shard.count > 1 && task.sequence == Sequence::AllInputs)
    fail(ErrorKind::Argument, "--shard cannot divide these inputs, which are one sequence");
  std::optional<WithoutOpenCvThreads> alone;
  if (keepsCoresBusy(settings, task, inputs)) alone.emplace();
  outputs::OutputFiles files(say);
  const DecodingPlan plan(settings, inputs, task);
  Pictures pictures(settings, inputs, task, files, plan.encoderThreads);
  std::optional<YoloLabels> labels;
  if (settings.format == ResultFormat::Yolo) labels.emplace(settings, inputs, task, files);
  const auto filesExist = [&](std::size_t source, const Line& line) {
    // The summary of a sequence cannot be made again from its lines.
    if (settings.summary && task.sequence == Sequence::AllInputs && !isTaken(*settings.summary)) return false;
    return pictures.exist(source, line) && (!labels || labels->exist(source, line));
  };
  Results results(settings, inputs, task, files,
                  pictures.any() || labels || settings.summary ? FilesExist(filesExist) : nullptr);
  const auto sumUp = [&](bool wasComplete) {
    if (wasComplete) say(fmt::format("{} is complete already", settings.output));
    files.summarise();
    if (!inputs.passedOver().empty()) say(inputs.passedOver());
  };
  if (results.earlier().finished()) {
    sumUp(true);
    return !results.failed();
  }
  Reader reader(settings, inputs, task, plan, results.earlier());
  std::optional<InputFrame> first = reader.next();
  PendingObjects objects(settings.objects, pipeline);
  std::optional<Result> added = addObjects(settings, task, inputs, first, objects);
  catchInterrupts();
  results.open();
  pictures.open(results.earlier().isVersion1());
  if (labels) labels->open();

  const char* const advice = results.resumable() ? "; run it again with --resume to go on" : "";
  try {
    Writer writer(settings, inputs, task, results, pictures, labels ? &*labels : nullptr);
    InFlightQueue queue(settings, inputs, task, writer, objects, std::move(added));
    const bool complete = runFrames(std::move(first), reader, pipeline, queue);
    writer.finish(complete);
    sumUp(settings.resume && complete && results.wasComplete());
    if (!complete) say(fmt::format("the run was interrupted{}", advice));
    return complete && !objects.reportLeft() && !results.failed();
  } catch (const outputs::PipeClosed&) {
    return false;
  } catch (const std::exception& error) {
    say(fmt::format("the run broke off: {}{}", error.what(), advice));
    results.salvage();
    sumUp(false);
    return false;
  }
}

}  // namespace fragsight::batch
