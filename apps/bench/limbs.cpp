#include "apps/bench/limbs.hpp"

#include <fmt/format.h>

#include <opencv2/imgproc.hpp>

#include <fragsight/convolver.hpp>

#include "apps/bench/limb_peers.hpp"
#include "apps/bench/memory_gauge.hpp"
#include "apps/bench/timing.hpp"
#include "engine/texture.hpp"

namespace fragsight::bench {
namespace {

cv::Mat resized(const cv::Mat& picture, cv::Size size) {
  cv::Mat image;
  cv::resize(picture, image, size, 0, 0, cv::INTER_AREA);
  return image;
}

engine::Texture upload(const Context& context, const cv::Mat& image) {
  cv::Mat pixels;
  cv::cvtColor(image, pixels, cv::COLOR_BGR2RGBA);
  const engine::Device::Scope scope(deviceOf(context));
  engine::Texture texture(deviceOf(context));
  texture.assign(Format::RGBA8, pixels);
  return texture;
}

void runFinder(const BenchSettings& settings, const std::string& executor, const LimbWork& work) {
  const Context context = Context::headless(settings.device);
  const MemoryGauge memory(context);
  const engine::Texture texture = upload(context, work.image);
  LimbOptions options = work.options;
  options.executor = executorNamed(executor);
  LimbFinder finder(context, options);
  std::vector<Limb> limbs;
  const double time = median(timeCalls(settings.seconds, [&] { limbs = finder.find(texture.view()); }));
  const double fromHost = median(timeCalls(settings.seconds / 2, [&] { finder.find(work.image); }));
  settings.report.add({.subject = "",
                       .path = executor,
                       .value = time,
                       .megabytes = memory.megabytes(),
                       .note = fmt::format("best {:.3f}", limbs.empty() ? 0 : limbs.front().score)});
  settings.report.add({"from the host", executor, fromHost});
  options.timePasses = true;
  finder = LimbFinder(context, options);
  fmt::print("    {}\n", timeStages(finder, settings.seconds / 2, [&] { finder.find(texture.view()); }));
}

std::vector<LimbWork> searchesOf(const std::string& part, const cv::Mat& picture, const LimbCases& cases) {
  std::vector<LimbWork> searches;
  const auto add = [&](cv::Size size, const std::vector<LimbSize>& sizes) {
    size /= cases.shrink;
    std::string title = fmt::format("Limbs, {}x{}, masks", size.width, size.height);
    for (const auto& [length, width] : sizes) title += fmt::format(" {:g}x{:g}", length, width);
    searches.push_back({title, resized(picture, size), {.sizes = sizes}});
  };
  if (part == "table1") {
    for (std::size_t i = 0; i + 1 < cases.sizes.size(); i += 2) add({cases.sizes[i], cases.sizes[i + 1]}, {{22, 13}});
  } else if (part == "table2") {
    for (const LimbSize size : {LimbSize{11, 7}, {22, 13}, {44, 25}}) add({512, 512}, {size});
  } else if (part == "full") {
    add({1024, 768}, {{11, 7}, {16, 9}, {22, 13}, {31, 18}, {44, 25}});
  }
  return searches;
}

void runSmallImages(const BenchSettings& settings, const cv::Mat& picture) {
  constexpr int kAcross = 8;
  const cv::Size size(96, 96);
  const cv::Mat whole = resized(picture, size * kAcross);
  std::vector<cv::Mat> images(std::size_t{kAcross} * kAcross);
  for (int i = 0; i < std::ssize(images); ++i)
    images[i] = whole(cv::Rect({i % kAcross * size.width, i / kAcross * size.height}, size)).clone();
  settings.report.begin(
      fmt::format("Limbs, {} images of {}x{} from the host, masks 22x13", images.size(), size.width, size.height));
  for (const std::string& executor : settings.executors) {
    LimbFinder finder(Context::headless(settings.device), {.executor = executorNamed(executor), .sizes = {{22, 13}}});
    const double together = median(timeCalls(settings.seconds, [&] { finder.findAll(images); }));
    const double apart = median(timeCalls(settings.seconds, [&] {
      for (const cv::Mat& image : images) finder.find(image);
    }));
    settings.report.add({"in one transform", executor, together});
    settings.report.add({"one by one", executor, apart});
  }
}

void runConvolver(const BenchSettings& settings, const cv::Mat& picture, int side) {
  cv::Mat grey;
  cv::cvtColor(resized(picture, {1024, 1024}), grey, cv::COLOR_BGR2GRAY);
  grey.convertTo(grey, CV_32F);
  std::vector<cv::Mat> kernels(12);
  for (cv::Mat& kernel : kernels) cv::randn(kernel = cv::Mat(side, side, CV_32F), 0, 1);
  settings.report.begin(fmt::format("Convolver, 1024x1024 grey, {} kernels of {}x{}", kernels.size(), side, side));
  for (const std::string& executor : settings.executors) {
    Convolver convolver(Context::headless(settings.device), kernels,
                        {.executor = executorNamed(executor), .timePasses = true});
    const auto convolve = [&] { convolver.convolve(grey); };
    const double time = median(timeCalls(settings.seconds, convolve));
    settings.report.add({"", executor, time});
    fmt::print("    {}\n", timeStages(convolver, settings.seconds / 2, convolve));
  }
  if (settings.peers) runFilterPeer(settings, grey, kernels);
}

}  // namespace

void benchmarkLimbs(const BenchSettings& settings, const cv::Mat& picture, const LimbCases& cases) {
  std::vector<ScriptCase> done;
  for (const std::string& part : cases.parts) {
    for (const LimbWork& work : searchesOf(part, picture, cases)) {
      settings.report.begin(work.title);
      for (const std::string& executor : settings.executors) runFinder(settings, executor, work);
      if (settings.peers) runOpenCvPeers(settings, work);
      done.push_back(scriptCaseOf(work));
    }
    if (part == "small") runSmallImages(settings, picture);
    if (part == "convolver") {
      for (const int side : {5, 25, 125}) runConvolver(settings, picture, side);
    }
  }
  if (settings.peers && !done.empty()) runPeerScript(settings, "torch", "limbs_torch.py", done);
}

}  // namespace fragsight::bench
