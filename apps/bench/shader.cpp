#include "apps/bench/shader.hpp"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include <fragsight/shader_pipeline.hpp>

#include "apps/bench/programs.hpp"
#include "apps/bench/timing.hpp"
#include "engine/fail.hpp"
#include "passes/common/whole_file.hpp"
#include "toolkit/media/codecs.hpp"

namespace fragsight::bench {
namespace {

namespace fs = std::filesystem;

/// Each pass is a program of its own, and reads the one before it.
std::string chainOf(int passes, int repeats) {
  std::string text = "//!param float gain = 0.5\n";
  for (int i = 0; i < passes; ++i) {
    text += fmt::format(
        "//!pass p{0}\n//!repeat {1} from {2}\nvec4 pass(ivec2 p) {{ return gain * read(p{0}, p) + {0}; }}\n", i,
        repeats, i == 0 ? "frame" : fmt::format("p{}", i - 1));
  }
  return text;
}

void measureOverhead(const BenchSettings& settings, const std::string& executor, int count) {
  const Context context = Context::headless(settings.device);
  const ScratchFolder folder;
  const cv::Mat frame(8, 8, CV_8U, 1);
  const auto milliseconds = [&](int passes, int repeats) {
    writeWholeFile(folder / "chain.glsl", chainOf(passes, repeats));
    ShaderPipeline pipeline(context, folder / "chain.glsl", {.executor = executorNamed(executor)});
    return median(timeCalls(settings.seconds, [&] { pipeline.run(frame); }));
  };
  const double alone = milliseconds(1, 1);
  const auto added = [&](double longer) { return 1000 * (longer - alone) / count; };
  settings.report.add({"each pass added", executor, added(milliseconds(1 + count, 1)), "us"});
  settings.report.add({"each repeat", executor, added(milliseconds(1, 1 + count)), "us"});
  settings.report.add({"one pass and its transfers", executor, alone});
}

/// The whole life of `fragsight shader run` on one picture, once the driver has cached its shaders.
double warmStart(const BenchSettings& settings, const std::string& executor, const std::string& file,
                 const cv::Mat& image) {
  const ScratchFolder folder;
  media::writeImage(folder / "in.jpg", image);
  std::vector<std::string> arguments{besideThisProgram("fragsight"),
                                     "shader",
                                     "run",
                                     file,
                                     folder / "in.jpg",
                                     "-o",
                                     folder / "out",
                                     "--executor",
                                     executor};
  if (settings.device) arguments.push_back(fmt::format("--device={}", *settings.device));
  return median(timeCalls(0, [&] {
    if (!runProgram(arguments)) fail(ErrorKind::File, "{} failed; check that it is built", arguments[0]);
  }));
}

void runCase(const BenchSettings& settings, const std::string& executor, const std::string& file,
             const cv::Mat& image) {
  const double start = warmStart(settings, executor, file, image);
  const Context context = Context::headless(settings.device);
  ShaderOptions options{.executor = executorNamed(executor), .outputs = std::vector<std::string>()};
  ShaderPipeline pipeline(context, file, options);
  const auto run = [&] { pipeline.run(image); };
  const double whole = median(timeCalls(settings.seconds, run));
  const std::string name = fs::path(file).stem();
  settings.report.add({name + "'s warm start", executor, start});
  settings.report.add({name + " from the host", executor, whole});
  options.timePasses = true;
  pipeline = ShaderPipeline(context, file, options);
  fmt::print("    {}\n", timeStages(pipeline, settings.seconds / 2, run));
}

}  // namespace

void benchmarkShaders(const BenchSettings& settings, const cv::Mat& picture, const ShaderCases& cases) {
  settings.report.begin(fmt::format("Users' shaders, {} passes of 8x8", cases.chain));
  for (const std::string& executor : settings.executors) measureOverhead(settings, executor, cases.chain);
  for (std::size_t i = 0; i + 1 < cases.sizes.size(); i += 2) {
    cv::Mat image;
    cv::resize(picture, image, {cases.sizes[i], cases.sizes[i + 1]}, 0, 0, cv::INTER_AREA);
    settings.report.begin(fmt::format("Users' shaders, {}x{}", image.cols, image.rows));
    for (const std::string& file : cases.pipelines) {
      for (const std::string& executor : settings.executors) runCase(settings, executor, file, image);
    }
  }
}

}  // namespace fragsight::bench
