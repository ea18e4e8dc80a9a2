#include "apps/bench/faces.hpp"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include <fragsight/face_detector.hpp>

#include "apps/bench/memory_gauge.hpp"
#include "apps/bench/peer_script.hpp"
#include "apps/bench/timing.hpp"
#include "engine/texture.hpp"

namespace fragsight::bench {
namespace {

void runCase(const BenchSettings& settings, const std::string& name, const std::string& path, FaceOptions options,
             const cv::Mat& grey) {
  const FaceModel model = name == "paper" ? FaceModel::paper() : FaceModel::standard();
  const Context context = Context::headless(settings.device);
  const MemoryGauge memory(context);
  const engine::Device::Scope scope(deviceOf(context));
  engine::Texture texture(deviceOf(context));
  texture.assign(Format::R8, grey);
  FaceDetector detector(context, model, options);
  const auto detect = [&] { detector.detect(texture.view()); };
  const double whole = median(timeCalls(settings.seconds, detect));
  const double inFlight = timeInFlight(detector, texture.view(), options.framesInFlight, settings.seconds);
  const double fromHost = median(timeCalls(settings.seconds / 2, [&] { detector.detect(grey); }));
  const double hostInFlight = timeInFlight(detector, grey, options.framesInFlight, settings.seconds / 2);
  settings.report.add({.subject = name, .path = path, .value = whole, .megabytes = memory.megabytes()});
  settings.report.add({name + " in flight", path, inFlight});
  settings.report.add({name + " from the host", path, fromHost});
  settings.report.add({name + " from the host in flight", path, hostInFlight});
  options.timePasses = true;
  detector = FaceDetector(context, model, options);
  fmt::print("    {}\n", timeStages(detector, settings.seconds / 2, detect));
}

}  // namespace

void benchmarkFaces(const BenchSettings& settings, const cv::Mat& picture, const FaceCases& cases) {
  const std::string cudaProblem = startCuda(settings.device);
  std::vector<ScriptCase> done;
  for (std::size_t i = 0; i + 1 < cases.sizes.size(); i += 2) {
    cv::Mat grey;
    cv::resize(picture, grey, {cases.sizes[i], cases.sizes[i + 1]}, 0, 0, cv::INTER_AREA);
    cv::cvtColor(grey, grey, cv::COLOR_BGR2GRAY);
    const std::string title = fmt::format("Faces, {}x{}", grey.cols, grey.rows);
    settings.report.begin(title);
    if (!cudaProblem.empty()) fmt::print("  CUDA is skipped: {}\n", cudaProblem);
    for (const std::string& name : cases.models) {
      if (cudaProblem.empty()) runCase(settings, name, "CUDA", {.cuda = Cuda::On, .stride = cases.stride}, grey);
      for (const std::string& executor : settings.executors) {
        runCase(settings, name, executor,
                {.executor = executorNamed(executor), .cuda = Cuda::Off, .stride = cases.stride}, grey);
      }
    }
    done.push_back({{{"work", title}}, grey});
  }
  if (settings.peers) runPeerScript(settings, "torch", "faces_torch.py", done);
}

}  // namespace fragsight::bench
