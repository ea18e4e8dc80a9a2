#include "apps/cli/runner.hpp"

#include <csignal>
#include <deque>
#include <nlohmann/json.hpp>
#include <utility>

#include "apps/media/drawing.hpp"
#include "engine/fail.hpp"

namespace fragsight::cli {
namespace {

using Kind = media::Source::Kind;

volatile std::sig_atomic_t interrupted = 0;

void onInterrupt(int signal) {
  interrupted = 1;
  std::signal(signal, SIG_DFL);  // A second one ends the program at once.
}

media::Video open(const media::Source& source) {
  if (!source.problem.empty()) fail(ErrorKind::File, "{}", source.problem);
  if (source.kind == Kind::Camera) return media::openCamera(source.camera);
  if (source.kind == Kind::Video) return media::openVideo(source.path);
  return {[image = media::readImage(source.path)]() mutable { return std::exchange(image, {}); }};
}

/// Shows the pipeline the source's first frame, and gives the source with that frame still to come.
media::Video startSequence(const Pipeline& pipeline, const media::Source& source) {
  media::Video video;
  cv::Mat first;
  try {
    video = open(source);
    first = video.next();
    if (first.empty()) fail(ErrorKind::File, "it has no frames");
  } catch (const Error& error) {
    fail(error.kind(), "the first frame cannot be read from {}: {}", source.path.string(), error.what());
  }
  pipeline.start(first);
  video.next = [first, rest = video.next]() mutable { return first.empty() ? rest() : std::exchange(first, {}); };
  return video;
}

class Runner {
 public:
  Runner(const Pipeline& pipeline, ResultWriter& results, DrawingWriter* drawings, int mostFrames)
      : pipeline_(pipeline), results_(results), drawings_(drawings), mostFrames_(mostFrames) {}

  /// True if every source was read to its end. SIGINT and SIGTERM end the run after the frames under way.
  /// `started` is the first source, if that is open already.
  bool run(std::span<const media::Source> sources, media::Video started) {
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, onInterrupt);
    for (const media::Source& source : sources) {
      if (!pipeline_.start) index_ = 0;
      if (interrupted == 0 && index_ < mostFrames_) feed(source, std::exchange(started, {}));
    }
    finishUntil(0);
    if (drawings_ != nullptr) drawings_->finish();
    return allRead_ && interrupted == 0;
  }

 private:
  struct Frame {
    const media::Source* source;
    int index;
    double framesPerSecond;
    cv::Size size;
    cv::Mat image;  ///< Only if it is to be drawn on.
  };

  /// False, with an error line, if the step fails through the input's fault. A fault of the device ends the run.
  template <typename Step>
  bool attempt(const media::Source& source, Step step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Device || error.kind() == ErrorKind::Shader) throw;
      finishUntil(0);
      results_.write({{"source", source.path.string()}, {"error", error.what()}});
      fmt::print(stderr, "fragsight: {}: {}\n", source.path.string(), error.what());
      allRead_ = false;
      ++index_;  // The line stands for a frame.
      return false;
    }
  }

  void feed(const media::Source& source, media::Video video) {
    if (!video.next && !attempt(source, [&] { video = open(source); })) return;
    while (index_ < mostFrames_ && interrupted == 0) {
      cv::Mat image;
      if (!attempt(source, [&] { image = video.next(); })) continue;
      if (image.empty() || !attempt(source, [&] { pipeline_.submit(image); })) return;
      inFlight_.push_back(
          {&source, index_++, video.framesPerSecond, image.size(), drawings_ != nullptr ? image : cv::Mat()});
      // A live result should not wait for the next frame, and pictures that wait to be drawn on take memory.
      const std::size_t waiting = drawings_ != nullptr ? 1 : pipeline_.batch - 1;
      finishUntil(source.kind == Kind::Camera ? 0 : waiting);
    }
  }

  void finishUntil(std::size_t inFlight) {
    for (; inFlight_.size() > inFlight; inFlight_.pop_front()) {
      const auto& [source, index, framesPerSecond, size, image] = inFlight_.front();
      Json record{{"source", source->path.string()}, {"frame", index}, {"width", size.width}, {"height", size.height}};
      cv::Mat picture = drawings_ != nullptr ? media::colourCopy(image) : cv::Mat();
      pipeline_.collect(record, picture);
      if (!record.is_array()) record = Json::array({std::move(record)});
      for (const Json& line : record) results_.write(line);
      if (drawings_ != nullptr) drawings_->write(*source, framesPerSecond, picture);
    }
  }

  const Pipeline& pipeline_;
  ResultWriter& results_;
  DrawingWriter* drawings_;
  int mostFrames_;
  int index_ = 0;
  std::deque<Frame> inFlight_;
  bool allRead_ = true;
};

}  // namespace

void addRunFlags(CLI::App& command, RunFlags& flags) {
  command.add_option("input", flags.inputs, "Images, folders, videos or camera:N")->required();
  command.add_option("--frames", flags.frames, "Stop each video, camera or sequence after this many frames");
  command.add_option("-o,--output", flags.output, "Write the JSON Lines to this file, not to standard output");
  command.add_option("--draw", flags.drawFolder, "Write annotated images and videos into this folder");
  addEngineFlags(command, flags.engine);
}

ExitStatus runPipeline(const RunFlags& flags, const Pipeline& pipeline, const std::string& model) {
  requireAtLeast("--frames", flags.frames, 1);
  const std::string skipped = flags.drawFolder && DrawingWriter::owns(*flags.drawFolder) ? *flags.drawFolder : "";
  std::vector<media::Source> sources;
  FileSet inputs;
  inputs.add(model);
  for (const std::string& input : flags.inputs) {
    for (media::Source& source : media::findSources(input, skipped)) {
      inputs.add(source.path);
      sources.push_back(std::move(source));
    }
  }
  media::Video started = pipeline.start ? startSequence(pipeline, sources.front()) : media::Video();
  std::optional<DrawingWriter> drawings;
  if (flags.drawFolder) drawings.emplace(*flags.drawFolder, sources, inputs);
  ResultWriter results(flags.output, inputs);

  try {
    const bool allRead =
        Runner(pipeline, results, drawings ? &*drawings : nullptr, flags.frames).run(sources, std::move(started));
    return allRead ? ExitStatus::Success : ExitStatus::InputFailed;
  } catch (const Error& error) {
    fmt::print(stderr, "fragsight: the run broke off: {}\n", error.what());
    return ExitStatus::InputFailed;
  }
}

}  // namespace fragsight::cli
