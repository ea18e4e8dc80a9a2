#include "apps/training/detector_trainer.hpp"

#include <algorithm>

#include "apps/training/augment.hpp"
#include "apps/training/hardest.hpp"
#include "apps/training/samples.hpp"
#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"
#include "passes/hog/opencv_model.hpp"

namespace fragsight::training {
namespace {

constexpr int kRandomNegatives = 3000;
constexpr std::size_t kHardNegativesInRound = 6000;
constexpr std::size_t kHardInImage = 40;
constexpr float kZoom = 2;  // Mining from twice the image's size cuts the miss rate by half.
constexpr int kFlips = 4;

cv::Mat_<float> describePositives(Sampler& sampler, const Pictures& crops, const TrainerOptions& options,
                                  cv::RNG& random) {
  cv::Mat_<float> vectors;
  for (int index = 0; index < crops.count; ++index) {
    options.checkpoint();
    const cv::Mat crop = crops.read(index);
    std::vector<cv::Mat> tiles;
    tiles.reserve(2 + options.jitters);
    for (int copy = 0; copy < 2 + options.jitters; ++copy)
      tiles.push_back(sometimesGrey(sampler.tileOf(crop, copy, options.mirror, random), random));
    vectors.push_back(sampler.describeTiles(tiles));
  }
  return vectors;
}

cv::Mat_<float> drawNegatives(Sampler& sampler, const Pictures& images, cv::RNG& random) {
  constexpr int kMostFromImage = 100;
  const int each = std::min(divideUp(kRandomNegatives, images.count), kMostFromImage);
  cv::Mat_<float> vectors;
  for (int index = 0; index < images.count; index += divideUp(images.count, kRandomNegatives)) {
    vectors.push_back(sampler.randomWindows(sometimesGrey(images.read(index), random), each, random));
  }
  return vectors;
}

/// The windows that the classifier likes best, in every flip of every image.
cv::Mat_<float> mineNegatives(Sampler& sampler, const Pictures& images, int flips, cv::RNG& random,
                              const Checkpoint& checkpoint) {
  Hardest hardest(kHardNegativesInRound);
  std::vector<float> scores;
  for (int index = 0; index < images.count; ++index) {
    checkpoint();
    const cv::Mat image = images.read(index);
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

HogModel designOf(const HogGeometry& geometry, float threshold, double scaleStep) {
  return {.geometry = geometry,
          .weights = {},
          .object = personInWindow(geometry.window),
          .threshold = threshold,
          .scaleStep = scaleStep};
}

}  // namespace

HogModel defaultDesign() {
  return designOf({.bins = 18,
                   .signedBins = true,
                   .norm = HogNorm::PerCell,
                   .epsilon = 10,
                   .border = Border::Replicate,
                   .antialias = true},
                  0.2F, 1.07);
}

HogModel paperDesign() {
  return designOf({.bins = 8,
                   .norm = HogNorm::L2,
                   .epsilon = 32,
                   .gamma = false,
                   .colour = false,
                   .border = Border::Replicate,
                   .antialias = true},
                  0.2F, 1.05);
}

HogModel untrained(HogModel design) {
  design.geometry.check();
  design.weights.assign(static_cast<std::size_t>(design.geometry.grid().area()) * design.geometry.depth(), 0);
  design.check();
  return design;
}

void TrainerOptions::check() const {
  requireRange("--rounds", rounds, 0, 20);
  requireRange("--jitters", jitters, 0, 100);
  requireRange("--cost", cost, 1e-6, 1e3);
}

DetectorTrainer::DetectorTrainer(Context context, HogModel design, TrainerOptions options)
    : context_(std::move(context)), design_(untrained(std::move(design))), options_(std::move(options)) {
  options_.check();
}

HogModel DetectorTrainer::train(const Pictures& positives, const Pictures& negatives) const {
  if (positives.count == 0 || negatives.count == 0) fail(ErrorKind::Argument, "training needs positives and negatives");
  const engine::Device::Scope scope(deviceOf(context_));
  Sampler sampler(context_, options_.executor, design_, kZoom);
  cv::RNG random(options_.seed + 1ULL);  // cv::RNG treats 0 as another seed.

  const cv::Mat_<float> objects = describePositives(sampler, positives, options_, random);
  cv::Mat_<float> background = drawNegatives(sampler, negatives, random);
  if (background.empty()) {
    fail(ErrorKind::Argument, "every negative is too small; they must be at least half the {}x{} window each way",
         design_.geometry.window.width, design_.geometry.window.height);
  }
  const SvmCosts costs = options_.costs();
  options_.report(fmt::format("fitting to {} positives and {} random negatives", objects.rows, background.rows));
  LinearClassifier classifier = fitSvm(objects, background, costs, options_.seed);

  for (int round = 1; round <= options_.rounds; ++round) {
    sampler.setWeights(classifier.weights, classifier.bias);
    // The first classifier errs so often that the images as they are give mistakes enough.
    const int flips = round > 1 && options_.mirror ? kFlips : 1;
    const cv::Mat_<float> hard = mineNegatives(sampler, negatives, flips, random, options_.checkpoint);
    options_.report(fmt::format("round {} of {}: {} hard negatives", round, options_.rounds, hard.rows));
    if (hard.empty()) continue;
    background.push_back(hard);
    classifier = fitSvm(objects, background, costs, options_.seed);
  }
  HogModel model = design_;
  model.weights = std::move(classifier.weights);
  model.bias = classifier.bias;
  return model;
}

}  // namespace fragsight::training
