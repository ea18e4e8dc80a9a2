#include "apps/bench/limbs.hpp"

#include <fmt/core.h>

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

void runFinder(const Settings& settings, const std::string& executor, const LimbWork& work) {
  const Context context = Context::headless(settings.device);
  const MemoryGauge memory(context);
  const engine::Texture texture = upload(context, work.image);
  LimbOptions options = work.options;
  options.executor = executorNamed(executor);
  LimbFinder finder(context, options);
  std::vector<Limb> limbs;
  const double time = median(timeCalls(settings.seconds, [&] { limbs = finder.find(texture.view()); }));
  const double fromHost = median(timeCalls(settings.seconds / 2, [&] { finder.find(work.image); }));
  fmt::print("  {:<25}{:>9.3f} ms  best {:.3f}{:>9.3f} from host memory  {}\n", executor, time,
             limbs.empty() ? 0 : limbs.front().score, fromHost, memory.text());
  options.timePasses = true;
  finder = LimbFinder(context, options);
  fmt::print("    {}\n", timeStages(finder, settings.seconds / 2, [&] { finder.find(texture.view()); }));
}

std::vector<LimbWork> searchesOf(const std::string& part, const cv::Mat& picture, int shrink) {
  std::vector<LimbWork> searches;
  const auto add = [&](const char* name, cv::Size size, const std::vector<LimbSize>& sizes) {
    size /= shrink;
    std::string title = fmt::format("{}, {}x{}, masks", name, size.width, size.height);
    for (const auto& [length, width] : sizes) title += fmt::format(" {:g}x{:g}", length, width);
    searches.push_back({title, resized(picture, size), {.sizes = sizes}});
  };
  if (part == "table1") {
    for (const int side : {256, 512, 1024}) add("Table 1", {side, side}, {{22, 13}});
  } else if (part == "table2") {
    for (const LimbSize size : {LimbSize{11, 7}, {22, 13}, {44, 25}}) add("Table 2", {512, 512}, {size});
  } else if (part == "full") {
    add("the full case", {1024, 768}, {{11, 7}, {16, 9}, {22, 13}, {31, 18}, {44, 25}});
  }
  return searches;
}

void runSmallImages(const Settings& settings, const cv::Mat& picture) {
  constexpr int kAcross = 8;
  const cv::Size size(96, 96);
  const cv::Mat whole = resized(picture, size * kAcross);
  std::vector<cv::Mat> images(std::size_t{kAcross} * kAcross);
  for (int i = 0; i < std::ssize(images); ++i)
    images[i] = whole(cv::Rect({i % kAcross * size.width, i / kAcross * size.height}, size)).clone();
  fmt::print("\nLimbs, {} images of {}x{} in host memory, masks 22x13\n", images.size(), size.width, size.height);
  for (const std::string& executor : settings.executors) {
    LimbFinder finder(Context::headless(settings.device), {.executor = executorNamed(executor), .sizes = {{22, 13}}});
    const double together = median(timeCalls(settings.seconds, [&] { finder.findAll(images); }));
    const double apart = median(timeCalls(settings.seconds, [&] {
      for (const cv::Mat& image : images) finder.find(image);
    }));
    fmt::print("  {:<25}{:>9.3f} ms in one transform{:>9.3f} one by one\n", executor, together, apart);
  }
}

void runConvolver(const Settings& settings, const cv::Mat& picture, int side) {
  cv::Mat grey;
  cv::cvtColor(resized(picture, {1024, 1024}), grey, cv::COLOR_BGR2GRAY);
  grey.convertTo(grey, CV_32F);
  std::vector<cv::Mat> kernels(12);
  for (cv::Mat& kernel : kernels) cv::randn(kernel = cv::Mat(side, side, CV_32F), 0, 1);
  fmt::print("\nConvolver, 1024x1024 grey, {} kernels of {}x{}, from host memory to host memory\n", kernels.size(),
             side, side);
  for (const std::string& executor : settings.executors) {
    Convolver convolver(Context::headless(settings.device), kernels,
                        {.executor = executorNamed(executor), .timePasses = true});
    const auto convolve = [&] { convolver.convolve(grey); };
    const double time = median(timeCalls(settings.seconds, convolve));
    fmt::print("  {:<25}{:>9.3f} ms\n    {}\n", executor, time, timeStages(convolver, settings.seconds / 2, convolve));
  }
  if (settings.peers) runFilterPeer(grey, kernels, settings.seconds);
}

}  // namespace

void benchmarkLimbs(const Settings& settings, const cv::Mat& picture, const LimbCases& cases) {
  std::vector<TorchCase> done;
  for (const std::string& part : cases.parts) {
    for (const LimbWork& work : searchesOf(part, picture, cases.shrink)) {
      fmt::print("\nLimbs, {}\n", work.title);
      for (const std::string& executor : settings.executors) runFinder(settings, executor, work);
      if (settings.peers) runOpenCvPeers(work, settings.seconds);
      done.push_back(torchCaseOf(work));
    }
    if (part == "small") runSmallImages(settings, picture);
    if (part == "convolver") {
      for (const int side : {5, 25, 125}) runConvolver(settings, picture, side);
    }
  }
  if (settings.peers && !done.empty()) runTorchPeer(settings.python, "limbs_torch.py", done, settings.seconds);
}

}  // namespace fragsight::bench
