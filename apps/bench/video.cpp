#include "apps/bench/video.hpp"

#include <fstream>
#include <opencv2/imgproc.hpp>

#include "apps/bench/programs.hpp"
#include "apps/bench/whole_runs.hpp"
#include "engine/arithmetic.hpp"
#include "passes/common/model_cache.hpp"
#include "toolkit/media/video_writer.hpp"

namespace fragsight::bench {
namespace {

using media::PixelForm;

constexpr const char* kUnit = "frames/s";
constexpr double kClipRate = 30;

class VideoBench {
 public:
  VideoBench(const BenchSettings& settings, const VideoCases& cases)
      : settings_(settings), cases_(cases), context_(Context::headless(settings.device)) {
    makeClip();
    if (std::ranges::count(cases.decoders, "software") == std::ssize(cases.decoders)) return;
    try {
      if (const CudaInfo cuda = context_.cuda(); cuda.problem.empty()) nvdec_ = media::openNvdec(cuda.index);
    } catch (const Error& error) {
      fmt::print("No hardware decoder: {}\n", error.what());
    }
  }

  void measureDecoding() const {
    const int threads = divideUp(cv::getNumberOfCPUs(), cases_.clips);
    const auto measure = [&](const char* name, const media::VideoOptions& options) {
      const double seconds = measureOnThreads(cases_.clips, [&] {
        const auto video = media::openVideo({media::Source::Kind::Video, clip_, {}}, options);
        for (int frame = 0; frame < shortRun() && video->advance(); ++frame) continue;
      });
      settings_.report.add({"", name, cases_.clips * shortRun() / seconds, kUnit, true});
    };
    measure("decoding alone, software", {.threads = threads});
    if (nvdec_) measure("decoding alone, hardware", {.nvdec = nvdec_, .nvdecOnly = true});
  }

  void measure(const std::string& command) const {
    const bool draws = command == "draw" || command == "redact";
    const double alone = draws ? encoderRate() : gpuRate(command);
    const char* const part = draws ? "the encoder" : "the GPU's part";
    // The driver keeps compiled shaders apart for each program.
    const std::string warmUp = std::to_string(command == "detect" ? 200 : 1);
    runProgram(commandLine(command, {clip_, "--frames", warmUp, "-o", "/dev/null"}));
    for (const std::string& decoder : cases_.decoders) {
      if (decoder == "hardware" && !nvdec_) continue;
      // The slower commands would take minutes, and their start-up counts for little.
      const int frames = draws || command == "people" ? shortRun() : frames_;
      std::vector<std::string> arguments = commandLine(
          command, {"--decoder", decoder, "--frames", std::to_string(frames), "-o", folder_ / "results.jsonl"});
      arguments.insert(arguments.end(), cases_.clips, clip_);
      if (draws) arguments.insert(arguments.end(), {"--" + command, folder_ / command.c_str()});
      if (settings_.device) arguments.insert(arguments.end(), {"--device", std::to_string(*settings_.device)});
      const double seconds = measureSeconds([&] {
        if (!runProgram(arguments)) fail(ErrorKind::File, "fragsight {} failed", arguments[1]);
      });
      const double rate = cases_.clips * frames / seconds;
      const std::string note =
          fmt::format("{} frames each; {:.0f}% of {} alone ({:.0f})", frames, 100 * rate / alone, part, alone);
      settings_.report.add({.subject = command, .path = decoder, .value = rate, .unit = kUnit, .note = note});
    }
  }

 private:
  [[nodiscard]] std::vector<std::string> commandLine(const std::string& command, std::vector<std::string> rest) const {
    if (command == "detect") rest.insert(rest.end(), {"--model", cases_.network, "--ids"});
    rest.insert(rest.begin(),
                {besideThisProgram("fragsight"), command == "draw" || command == "redact" ? "people" : command});
    return rest;
  }

  [[nodiscard]] int shortRun() const { return divideUp(frames_, 4); }

  /// The sample is encoded once, as x264 does by default. Copies of MPEG-TS can simply be joined.
  void makeClip() {
    const cv::Size size = cases_.size.empty() ? cv::Size(1920, 1080) : cv::Size(cases_.size[0], cases_.size[1]);
    const auto sample = media::openVideo(cases_.sample);
    const auto writer = media::createVideo({folder_ / "once.ts", kClipRate}, {.quality = 23, .preset = "medium"});
    int count = 0;
    for (; count < cases_.frames && sample->advance(); ++count) {
      const media::VideoPicture small = sample->current(PixelForm::PlanesOnHost);
      const YuvImage source = small.planes ? *small.planes : yuvOf(small.image, {});
      YuvImage large = YuvImage::allocate(size, source.colour);
      cv::resize(source.luma(), large.luma(), large.luma().size(), 0, 0, cv::INTER_CUBIC);
      cv::resize(source.chroma(), large.chroma(), large.chroma().size(), 0, 0, cv::INTER_CUBIC);
      writer->write({{.planes = large}, count / kClipRate});
      constexpr int kKeptFrames = 128;
      if (count < kKeptFrames) pictures_.push_back(large);
    }
    writer->finish(true);
    std::ofstream clip(clip_, std::ios::binary);
    for (; frames_ < cases_.frames; frames_ += count)
      clip << std::ifstream(folder_ / "once.ts", std::ios::binary).rdbuf();
    frames_ = cases_.frames;
    settings_.report.begin(fmt::format("Video, {} clips of {}x{}", cases_.clips, size.width, size.height));
  }

  /// From planes in the host's memory, with what the decoding threads do done already.
  [[nodiscard]] double gpuRate(const std::string& command) const {
    const std::unique_ptr<Pipeline> pipeline =
        pipelineNamed(command, context_, command == "detect" ? cases_.network : "");
    std::vector<Frame> frames;
    frames.reserve(pictures_.size());
    for (const YuvImage& picture : pictures_) frames.push_back(pipeline->preparePlanes(picture, {}));
    return rateInFlight(*pipeline, frames, settings_.seconds);
  }

  /// As many encoders as a run has, on frames that are at hand.
  [[nodiscard]] double encoderRate() const {
    const int cores = cv::getNumberOfCPUs();
    const int encoders = std::clamp(cores / 4, 1, cases_.clips);
    const int frames = shortRun();
    const double seconds = measureOnThreads(encoders, [&] {
      const auto writer = media::createVideo({"/dev/null", kClipRate}, {.threads = divideUp(cores * 3 / 2, encoders)});
      // Forth and back, since a jump would cost a key frame.
      const int count = static_cast<int>(pictures_.size());
      for (int i = 0; i < frames; ++i)
        writer->write(
            {{.planes = pictures_[std::min(i % (2 * count), 2 * count - 1 - i % (2 * count))]}, i / kClipRate});
      writer->finish(true);
    });
    return encoders * frames / seconds;
  }

  const BenchSettings& settings_;
  const VideoCases& cases_;
  Context context_;
  std::shared_ptr<media::Nvdec> nvdec_;
  ScratchFolder folder_;
  std::string clip_ = folder_ / "clip.ts";
  int frames_ = 0;
  std::vector<YuvImage> pictures_;
};

}  // namespace

void benchmarkVideo(const BenchSettings& settings, const VideoCases& cases) {
  const VideoBench bench(settings, cases);
  bench.measureDecoding();
  for (const std::string& command : cases.commands) {
    if (std::error_code missing; command != "detect" || is_regular_file(findModel(cases.network), missing)) {
      bench.measure(command);
    } else {
      fmt::print("Skipped detect: run `fragsight models get yolox-nano`, or give --network\n");
    }
  }
}

}  // namespace fragsight::bench
