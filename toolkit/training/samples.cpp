#include "toolkit/training/samples.hpp"

#include <algorithm>
#include <limits>

#include "engine/arithmetic.hpp"
#include "toolkit/training/augment.hpp"

namespace fragsight::training {
namespace {

using Scope = engine::Device::Scope;

constexpr float kNothingPasses = std::numeric_limits<float>::max();

cv::Size marginFor(const HogGeometry& geometry) {
  const cv::Size context = HogLayout(geometry).context;
  return {roundUp(context.width + 1, geometry.stride.width), roundUp(context.height + 1, geometry.stride.height)};
}

ScanRange oneLevel(const HogModel& model) {
  return {model, {.minSize = model.object.height, .maxSize = model.object.height, .padding = cv::Size()}};
}

/// A finer step finds only the same mistakes again.
ScanRange miningLevels(const HogModel& model, float zoom) {
  return {model, {.minSize = model.object.height / zoom, .scaleStep = 1.2}};
}

}  // namespace

Sampler::Sampler(const Context& context, Executor executor, const HogModel& model, float zoom)
    : geometry_(model.geometry),
      object_(model.object),
      margin_(marginFor(geometry_)),
      workspace_(context, {.executor = executor}),
      uploader_(workspace_, 1),
      list_(deviceOf(context)),
      oneLevel_(workspace_, model, oneLevel(model), true),
      allLevels_(workspace_, model, miningLevels(model, zoom), true) {}

void Sampler::setWeights(std::span<const float> weights, float bias) { allLevels_.setWeights(weights, bias); }

std::vector<ScoredWindow> Sampler::scan(HogScanner& scanner, const cv::Mat& image, float threshold) {
  checkImage(image);
  scanner.scan(uploader_.upload(image, geometry_.colour), threshold, list_);
  return readRanked(list_);
}

cv::Mat_<float> Sampler::describeTiles(std::span<const cv::Mat> tiles) {
  const Scope scope(workspace_.device());
  const cv::Size stride = geometry_.stride;
  const cv::Size pitch(roundUp(tileSize().width, stride.width), roundUp(tileSize().height, stride.height));
  cv::Mat mosaic(pitch.height, pitch.width * static_cast<int>(tiles.size()), CV_8UC3, cv::Scalar());
  const int windowsInRow = oneLevel_.prepare(mosaic.size())->levels().front().windows.width;
  std::vector<std::uint32_t> windows;
  for (int left = 0; const cv::Mat& tile : tiles) {
    tile.copyTo(mosaic(cv::Rect({left, 0}, tileSize())));
    windows.push_back(margin_.height / stride.height * windowsInRow + (left + margin_.width) / stride.width);
    left += pitch.width;
  }
  scan(oneLevel_, mosaic, kNothingPasses);
  return oneLevel_.describe(windows);
}

cv::Mat Sampler::tileOf(const cv::Mat& crop, int copy, bool mirror, cv::RNG& random) const {
  const cv::Mat tile =
      copy < 2 ? centreTile(crop, tileSize()) : jitteredTile(crop, tileSize(), geometry_.cell.height, random);
  return flipped(tile, mirror ? copy % 2 : 0);
}

cv::Mat_<float> Sampler::randomWindows(const cv::Mat& image, int count, cv::RNG& random, const Filter& allowed) {
  const Scope scope(workspace_.device());
  scan(allLevels_, image, kNothingPasses);
  const ScanPlan& plan = *allLevels_.prepare(image.size());
  const int choices = plan.windowCount();
  std::vector<std::uint32_t> windows(std::min(count, choices));
  std::ranges::generate(windows, [&] { return random.uniform(0, choices); });
  if (allowed) std::erase_if(windows, [&](std::uint32_t window) { return !allowed(plan.toFrame(window, object_)); });
  return allLevels_.describe(windows);
}

cv::Mat_<float> Sampler::hardWindows(const cv::Mat& image, const Pick& pick, std::vector<float>& scores) {
  const Scope scope(workspace_.device());
  std::vector<std::uint32_t> windows;
  scores.clear();
  for (const auto& [window, score] : scan(allLevels_, image, pick.threshold)) {
    if (windows.size() == pick.maxWindows) break;
    if (pick.allowed && !pick.allowed(allLevels_.prepare(image.size())->toFrame(window, object_))) continue;
    windows.push_back(window);
    scores.push_back(score);
  }
  return allLevels_.describe(windows);
}

}  // namespace fragsight::training
