#include <algorithm>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"
#include "toolkit/labels/reporting.hpp"
#include "toolkit/training/augment.hpp"
#include "toolkit/training/detector_setup.hpp"
#include "toolkit/training/hard_negatives.hpp"
#include "toolkit/training/read_ahead.hpp"
#include "toolkit/training/samples.hpp"
#include "toolkit/training/window_choice.hpp"

namespace fragsight::training {
namespace {

constexpr int kRandomNegatives = 3000;
constexpr std::size_t kHardNegativesInRound = 6000;
constexpr std::size_t kHardInImage = 40;
constexpr float kZoom = 2;  // Mining from twice the image's size cuts the miss rate by half.
constexpr int kFlips = 4;

cv::Mat_<float> describePositives(Sampler& sampler, std::span<const LazyImage> crops,
                                  const DetectorTrainingOptions& options, cv::RNG& random) {
  cv::Mat_<float> vectors;
  for (const LazyImage& image : crops) {
    options.checkpoint();
    const cv::Mat crop = readBgr(image);
    std::vector<cv::Mat> tiles;
    tiles.reserve(2 + *options.jitters);
    for (int copy = 0; copy < 2 + *options.jitters; ++copy)
      tiles.push_back(sometimesGrey(sampler.tileOf(crop, copy, options.mirror, random), random));
    vectors.push_back(sampler.describeTiles(tiles));
  }
  return vectors;
}

cv::Mat_<float> drawNegatives(Sampler& sampler, std::span<const LazyImage> images, cv::RNG& random) {
  constexpr int kMaxFromImage = 100;
  const auto count = static_cast<int>(images.size());
  const int each = std::min(divideUp(kRandomNegatives, count), kMaxFromImage);
  cv::Mat_<float> vectors;
  for (int index = 0; index < count; index += divideUp(count, kRandomNegatives)) {
    vectors.push_back(sampler.randomWindows(sometimesGrey(readBgr(images[index]), random), each, random));
  }
  return vectors;
}

/// The windows that the classifier likes best, in every flip of every image.
cv::Mat_<float> mineNegatives(Sampler& sampler, std::span<const LazyImage> images, int flips, cv::RNG& random,
                              const Checkpoint& checkpoint) {
  HardNegatives hardest(kHardNegativesInRound);
  std::vector<float> scores;
  for (int index = 0; index < std::ssize(images); ++index) {
    checkpoint();
    const cv::Mat image = readBgr(images[index]);
    for (int flip = 0; flip < flips; ++flip) {
      const Sampler::Pick pick{kHardInImage, hardest.threshold()};
      const cv::Mat_<float> vectors = sampler.hardWindows(sometimesGrey(flipped(image, flip), random), pick, scores);
      hardest.offer(vectors, scores, index);
    }
  }
  cv::Mat_<float> vectors;
  for (const auto& [score, window] : hardest.kept()) vectors.push_back(window.vector);
  return vectors;
}

/// Reads each image once, so that a bad one, or one smaller than `minSize`, stops the run before the slow part.
void checkReadable(std::span<const LazyImage> images, std::string_view kind, cv::Size minSize,
                   const Checkpoint& checkpoint) {
  const auto measure = [&](int index) { return withName(images[index], kind, index).read().size(); };
  readAhead(static_cast<int>(images.size()), measure, [&](int index, cv::Size size) {
    checkpoint();
    if (size.width >= minSize.width && size.height >= minSize.height) return;
    fail(ErrorKind::File, "{}: it is {}x{}, and a positive must cover the {}x{} window",
         withName(images[index], kind, index).name(), size.width, size.height, minSize.width, minSize.height);
  });
}

HogModel learnFromCrops(const Context& context, std::span<const LazyImage> positives,
                        std::span<const LazyImage> negatives, DetectorTrainingOptions options) {
  checkOptions(options);
  options.jitters = options.jitters.value_or(kDefaultJitters);
  if (positives.empty() || negatives.empty()) fail(ErrorKind::Argument, "training needs positives and negatives");
  HogModel model = untrained(designForCrops(presetDesign(options.preset), {options.window, options.object}));
  checkReadable(positives, "positive", model.geometry.window, options.checkpoint);
  checkReadable(negatives, "negative", {}, options.checkpoint);
  options.report(fmt::format("training on {} crops and {} background images", positives.size(), negatives.size()));

  const engine::Device::Scope scope(deviceOf(context));
  Sampler sampler(context, options.executor, model, kZoom);
  cv::RNG random(options.seed + 1ULL);  // cv::RNG treats 0 as another seed.
  const cv::Mat_<float> objects = describePositives(sampler, positives, options, random);
  cv::Mat_<float> background = drawNegatives(sampler, negatives, random);
  if (background.empty()) {
    fail(ErrorKind::Argument, "every negative is too small; they must be at least half the {}x{} window each way",
         model.geometry.window.width, model.geometry.window.height);
  }
  const SvmCosts costs = svmCostsOf(options);
  options.report(fmt::format("fitting to {} positives and {} random negatives", objects.rows, background.rows));
  LinearClassifier classifier = fitSvm(objects, background, costs, options.seed);

  for (int round = 1; round <= options.rounds; ++round) {
    sampler.setWeights(classifier.weights, classifier.bias);
    // The first classifier errs so often that the images as they are give mistakes enough.
    const int flips = round > 1 && options.mirror ? kFlips : 1;
    const cv::Mat_<float> hard = mineNegatives(sampler, negatives, flips, random, options.checkpoint);
    options.report(fmt::format("round {} of {}: {} hard negatives", round, options.rounds, hard.rows));
    if (hard.empty()) continue;
    background.push_back(hard);
    classifier = fitSvm(objects, background, costs, options.seed);
  }
  model.weights = std::move(classifier.weights);
  model.bias = classifier.bias;
  model.className = options.className;
  return model;
}

}  // namespace
}  // namespace fragsight::training

namespace fragsight {

HogModel trainDetectorOnCrops(const Context& context, std::span<const LazyImage> positives,
                              std::span<const LazyImage> negatives, const DetectorTrainingOptions& options) {
  return training::learnFromCrops(context, positives, negatives, labels::withCallbacks(options));
}

}  // namespace fragsight
