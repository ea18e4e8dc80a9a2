#include "apps/bench/live.hpp"

#include <sys/stat.h>

#include <csignal>
#include <fstream>
#include <future>
#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>
#include <thread>

#include <fragsight/associator.hpp>

#include "apps/bench/programs.hpp"
#include "apps/bench/timing.hpp"
#include "passes/common/model_cache.hpp"
#include "passes/common/whole_file.hpp"
#include "toolkit/media/video_writer.hpp"

namespace fragsight::bench {
namespace {

using LiveClock = std::chrono::steady_clock;
constexpr double kLiveRate = 30;

/// Each frame's bytes of an MPEG-TS stream, encoded as a camera would, with no frames reordered.
std::vector<std::string> framesOfStream(const LiveCases& cases, cv::Size size, const std::string& file) {
  auto sample = media::openVideo(cases.sample);
  const auto writer = media::createVideo({file, kLiveRate, true}, {.quality = 23});
  for (int frame = 0; frame < (cases.warmUp + cases.seconds) * kLiveRate; ++frame) {
    cv::Mat image = sample->next();
    if (image.empty()) image = (sample = media::openVideo(cases.sample))->next();
    cv::resize(image, image, size, 0, 0, cv::INTER_CUBIC);
    writer->write({{image}, frame / kLiveRate});
  }
  writer->finish(true);
  constexpr std::size_t kPacket = 188;
  const std::string bytes = readWholeFile(file, 4000);
  std::vector<std::string> frames(1);
  for (std::size_t at = 0, seen = 0; at + kPacket <= bytes.size(); at += kPacket) {
    // This packet starts a frame of the stream that FFmpeg numbers 0x100.
    if ((bytes[at + 1] & 0x5F) == 0x41 && bytes[at + 2] == 0 && seen++ > 0) frames.emplace_back();
    frames.back().append(bytes, at, kPacket);
  }
  return frames;
}

/// The streams' frames are spread evenly over time, as those of separate cameras are.
LiveClock::time_point dueAt(LiveClock::time_point start, int frame, int stream, int streams) {
  const std::chrono::duration<double> seconds((frame + (1.0 * stream / streams)) / kLiveRate);
  return start + std::chrono::duration_cast<LiveClock::duration>(seconds);
}

}  // namespace

void benchmarkLive(const BenchSettings& settings, const LiveCases& cases) {
  const cv::Size size = cases.size.empty() ? cv::Size(1920, 1080) : cv::Size(cases.size[0], cases.size[1]);
  settings.report.begin(fmt::format("Live, {} streams of {}x{}", cases.streams, size.width, size.height));
  if (std::error_code missing; !is_regular_file(findModel(cases.network), missing))
    return fmt::print("Skipped: run `fragsight models get yolox-nano`, or give --network\n");
  const ScratchFolder folder;
  const std::vector<std::string> frames = framesOfStream(cases, size, folder / "stream.ts");
  std::vector<std::string> command{
      besideThisProgram("fragsight"), "detect", "--model", cases.network, "--ids", "--decoder", cases.decoder};
  if (!cases.names.empty()) command.insert(command.end(), {"--names", cases.names});
  if (settings.device) command.insert(command.end(), {"--device", std::to_string(*settings.device)});
  // This compiles the shaders, and shows that the command can start, so that no pipe below waits for ever.
  std::vector<std::string> trial = command;
  trial.insert(trial.end(), {folder / "stream.ts", "--frames", "200", "-o", "/dev/null"});
  if (!runProgram(trial)) fail(ErrorKind::File, "fragsight detect failed");

  const std::string results = folder / "results";
  mkfifo(results.c_str(), S_IRWXU);
  command.insert(command.end(), {"--live", "-o", results});
  std::signal(SIGPIPE, SIG_IGN);
  std::map<std::string, int> numbers;
  const LiveClock::time_point start = LiveClock::now();
  std::vector<std::jthread> cameras;
  for (int stream = 0; stream < cases.streams; ++stream) {
    const std::string pipe = command.emplace_back(folder / fmt::format("camera{}", stream).c_str());
    mkfifo(pipe.c_str(), S_IRWXU);
    numbers[pipe] = stream;
    cameras.emplace_back([&, pipe, stream] {
      std::ofstream out(pipe, std::ios::binary);
      for (int frame = 0; frame < std::ssize(frames) && out; ++frame) {
        std::this_thread::sleep_until(dueAt(start, frame, stream, cases.streams));
        out << frames[frame] << std::flush;
      }
    });
  }
  auto program = std::async(std::launch::async, runProgram, command);
  const int first = cvCeil(cases.warmUp * kLiveRate);
  std::vector<double> delays;
  std::ifstream lines(results);
  for (std::string text; std::getline(lines, text);) {
    const auto line = nlohmann::json::parse(text);
    if (line.value("frame", -1) < first) continue;
    const auto due = dueAt(start, line["frame"], numbers.at(line["source"]), cases.streams);
    delays.push_back(std::chrono::duration<double, std::milli>(LiveClock::now() - due).count());
  }
  if (!program.get() || delays.empty()) fail(ErrorKind::File, "fragsight detect failed on the streams");
  std::ranges::sort(delays);
  const double delay99 = delays[delays.size() * 99 / 100];
  // A run that falls behind its cameras takes longer than they do. The last few results are no measure of that: they
  // can be a second late as the streams end.
  const double seconds = cases.seconds + std::max((delay99 / 1000) - 0.5, 0.0);
  const auto answered = static_cast<double>(delays.size());
  const std::string note =
      fmt::format("{:.2f}% dropped; delay {:.0f} ms, and {:.0f} at the 99th percentile",
                  100 - (100 * answered / cases.streams / static_cast<double>(std::ssize(frames) - first)),
                  delays[delays.size() / 2], delay99);
  settings.report.add(
      {.subject = "detect", .path = cases.decoder, .value = answered / seconds, .unit = "frames/s", .note = note});
}

void benchmarkIdentities(const BenchSettings& settings) {
  for (const int count : {50, 200, 1000}) {
    settings.report.begin(fmt::format("Identities, {} objects", count));
    // They walk in circles, as densely as 50 people in 1080p, and one in ten is missed.
    const float side = 1440 * std::sqrt(static_cast<float>(count) / 50);
    constexpr int kFrames = 300;
    cv::RNG random(1);
    std::vector<std::vector<Observation>> video(kFrames);
    for (int object = 0; object < count; ++object) {
      const cv::Point2f centre(random.uniform(0.F, side), random.uniform(0.F, side));
      const double phase = random.uniform(0.0, 2 * CV_PI);
      for (int frame = 0; frame < kFrames; ++frame) {
        const double angle = phase + (2 * CV_PI * frame / kFrames);
        const cv::Point2f step((100 * std::cos(angle)) + random.gaussian(2),
                               (100 * std::sin(angle)) + random.gaussian(2));
        if (random(10) > 0) video[frame].push_back({{centre + step, cv::Size2f(50, 120)}, random.uniform(0.5F, 1.F)});
      }
    }
    Associator associator;
    double time = 0;
    const auto times = timeCalls(settings.seconds, [&] {
      for (const std::vector<Observation>& frame : video) associator.update(frame, time += 1 / kLiveRate);
    });
    settings.report.add({.subject = "a frame", .path = "host", .value = median(times) / kFrames, .unit = "ms"});
  }
}

}  // namespace fragsight::bench
