#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <opencv2/imgproc.hpp>

#include "apps/bench/people.hpp"
#include "apps/media/codecs.hpp"
#include "apps/media/sources.hpp"

namespace {

using namespace fragsight;

cv::Mat firstFrame(const std::string& input) {
  const media::Source source = media::findSources(input).front();
  cv::Mat frame =
      source.kind == media::Source::Kind::Video ? media::openVideo(source.path).next() : media::readImage(source.path);
  if (frame.channels() == 1) cv::cvtColor(frame, frame, cv::COLOR_GRAY2BGR);
  return frame;
}

int run(int argc, char** argv) {
  CLI::App app("Times fragsight beside OpenCV: medians after warm-up, from host memory to host memory.");
  std::string input;
  std::vector<int> sizes{384, 288, 640, 480, 1920, 1080};
  std::optional<int> device;
  bench::PeopleCases cases;
  app.add_option("input", input, "A real picture, or a video whose first frame is used")
      ->required()
      ->check(CLI::ExistingFile);
  app.add_option("--size", sizes, "WIDTHxHEIGHT; may repeat")
      ->delimiter('x')
      ->type_size(2)
      ->check(CLI::Range(1, 16384));
  app.add_option("--model", cases.models, "May repeat")->check(CLI::IsMember(std::vector(cases.models)));
  app.add_option("--executor", cases.executors, "May repeat")->check(CLI::IsMember(std::vector(cases.executors)));
  app.add_option("--seconds", cases.seconds, "How long to measure each figure")->check(CLI::Range(0.0, 3600.0));
  app.add_option("--device", device, "As `fragsight info` lists them");
  app.add_flag("!--no-peer", cases.peer, "Leave OpenCV out");
  CLI11_PARSE(app, argc, argv);

  const cv::Mat picture = firstFrame(input);
  const DeviceInfo info = Context::headless(device).info();
  fmt::print("{}, OpenGL {}\nUnder each case: the time of each stage on the device, in ms, from a run of its own.\n",
             info.name, info.version);
  for (std::size_t i = 0; i + 1 < sizes.size(); i += 2) {
    cv::Mat frame;
    cv::resize(picture, frame, {sizes[i], sizes[i + 1]}, 0, 0, cv::INTER_AREA);
    bench::benchmarkPeople(device, frame, cases);
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "fragsight-bench: " << error.what() << '\n';
    return 2;
  }
}
