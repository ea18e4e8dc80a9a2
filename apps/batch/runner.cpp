#include "apps/batch/runner.hpp"

#include "apps/batch/interrupts.hpp"
#include "apps/batch/writer.hpp"
#include "engine/fail.hpp"

namespace fragsight::batch {
namespace {

void check(const Settings& settings, const Pipeline& pipeline) {
  requireAtLeast("--frames", settings.frames, 1);
  requireAtLeast("--stride", settings.stride, 1);
  requireRange("--threads", settings.threads, 1, 1024);
  requireAtLeast("the number of shards", settings.shard.count, 1);
  requireRange("the shard", settings.shard.index, 0, settings.shard.count - 1);
  if (settings.shard.count > 1 && pipeline.sequence == Sequence::AllInputs)
    fail(ErrorKind::Argument, "--shard cannot divide these inputs, which are one sequence");
  if (settings.drawFolder == "") fail(ErrorKind::Argument, "--draw needs a folder's name");
  if (settings.cocoIds && settings.format != ResultFormat::Coco)
    fail(ErrorKind::Argument, "--coco-ids needs --format coco");
  if (settings.yoloScores && settings.format != ResultFormat::Yolo)
    fail(ErrorKind::Argument, "--yolo-scores needs --format yolo");
}

/// The frames that the pipeline is working on, and among them those that have failed, so that all keep their order.
class Conveyor {
 public:
  Conveyor(const Pipeline& pipeline, Writer& writer) : pipeline_(pipeline), writer_(writer) {}

  [[nodiscard]] bool empty() const { return frames_.empty(); }

  void push(Frame frame) {
    attempt(frame, [&] {
      if (pipeline_.sequence == Sequence::EachInput && std::exchange(started_, frame.source) != frame.source)
        pipeline_.start(frame.prepared);
      pipeline_.submit(frame.prepared);
    });
    frame.prepared.release();
    heldPixels_ += frame.image.total();
    frames_.push_back(std::move(frame));
    while (frames_.size() >= pipeline_.depth || heldPixels_ > kMostHeldPixels) pop();
  }

  void pop() {
    Frame frame = std::move(frames_.front());
    frames_.pop_front();
    heldPixels_ -= frame.image.total();
    Findings findings;
    attempt(frame, [&] { findings = pipeline_.collect(); });
    writer_.add(std::move(frame), std::move(findings));
  }

 private:
  /// Of pictures that wait to be drawn on.
  static constexpr std::size_t kMostHeldPixels = 50'000'000;

  template <typename Step>
  static void attempt(Frame& frame, Step step) {
    try {
      if (frame.error.empty()) step();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Device || error.kind() == ErrorKind::Shader) throw;
      frame.error = error.what();
    }
  }

  const Pipeline& pipeline_;
  Writer& writer_;
  std::deque<Frame> frames_;
  std::size_t heldPixels_ = 0;
  std::optional<std::size_t> started_;
};

/// True unless it was interrupted.
bool convey(std::optional<Frame> frame, Reader& reader, Conveyor& conveyor) {
  const auto soon = [] { return std::chrono::steady_clock::now() + std::chrono::milliseconds(10); };
  for (; frame; frame = reader.next()) {
    conveyor.push(std::move(*frame));
    // Waiting a little keeps the GPU's batches full, but no result waits long for a frame that is yet to come.
    const auto deadline = soon();
    while (!conveyor.empty() && !reader.readyBy(deadline)) conveyor.pop();
    while (!interrupted && !reader.readyBy(soon())) continue;
    if (interrupted) break;
  }
  while (!conveyor.empty()) conveyor.pop();
  return !frame;
}

}  // namespace

bool run(const Settings& settings, const Pipeline& pipeline) {
  check(settings, pipeline);
  const Inputs inputs(settings, pipeline.files);
  Results results(settings, inputs, pipeline);
  if (results.earlier().finished) {
    say(fmt::format("{} is complete already", settings.output));
    return !results.failed();
  }
  Pictures pictures(settings, inputs, results.earlier());
  Reader reader(settings, inputs, pipeline, results.earlier().next);
  std::optional<Frame> first = reader.next();
  if (pipeline.sequence == Sequence::AllInputs && first) {
    if (!first->error.empty())
      fail(ErrorKind::File, "the first frame cannot be read from {}: {}", inputs.path(first->source), first->error);
    pipeline.start(first->prepared);
  }
  catchInterrupts();
  pictures.open();
  results.open();

  const char* const advice = results.resumable() ? "; run it again with --resume to go on" : "";
  try {
    Writer writer(settings, inputs, results, pictures);
    Conveyor conveyor(pipeline, writer);
    const bool complete = convey(std::move(first), reader, conveyor);
    writer.finish(complete);
    if (!complete) say(fmt::format("the run was interrupted{}", advice));
    return complete && !results.failed();
  } catch (const PipeClosed&) {
    return false;
  } catch (const std::exception& error) {
    say(fmt::format("the run broke off: {}{}", error.what(), advice));
    results.salvage();
    return false;
  }
}

}  // namespace fragsight::batch
