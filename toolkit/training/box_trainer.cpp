#include <algorithm>
#include <array>

#include <fragsight/detector.hpp>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/labels/reporting.hpp"
#include "toolkit/labels/truth.hpp"
#include "toolkit/training/detector_setup.hpp"
#include "toolkit/training/examples.hpp"
#include "toolkit/training/hard_negatives.hpp"
#include "toolkit/training/read_ahead.hpp"
#include "toolkit/training/samples.hpp"
#include "toolkit/training/views.hpp"
#include "toolkit/training/window_choice.hpp"

namespace fragsight::training {
namespace {

constexpr int kRandomBackground = 1500;
constexpr int kHardBackgroundInRound = 1500;
constexpr int kFolds = 3;
constexpr float kNotableZoom = 1.1F;
constexpr int kNoFold = -1;

bool hasObjects(const LabelledImage& example) {
  return std::ranges::count(example.boxes, BoxRole::Object, &LabelledBox::role) > 0;
}

/// How much an image must be enlarged for all but the smallest twentieth of the objects to be found.
float zoomFor(std::span<const LabelledImage> examples, const HogModel& design) {
  std::vector<double> scales;
  for (const cv::Size2d& size : objectSizes(examples)) scales.push_back(scaleOf(size, design));
  return static_cast<float>(std::max(1 / quantile(scales, 0.05), 1.0));
}

/// Feature vectors, kept apart by the fold of the image that each came from.
class FoldedVectors {
 public:
  void add(const cv::Mat& vectors, int fold) { folds_.at(fold).push_back(vectors); }

  [[nodiscard]] cv::Mat_<float> without(int fold) const {
    cv::Mat vectors;
    for (int other = 0; other < kFolds; ++other) {
      if (other != fold) vectors.push_back(folds_.at(other));
    }
    return vectors;
  }

 private:
  std::array<cv::Mat, kFolds> folds_;
};

class BoxTrainer {
 public:
  BoxTrainer(const Context& context, const HogModel& design, std::span<const LabelledImage> examples,
             const DetectorTrainingOptions& options)
      : context_(context),
        design_(design),
        examples_(examples),
        options_(options),
        zoom_(zoomFor(examples, design)),
        sampler_(context, options.executor, design, zoom_) {
    std::array<int, 2> dealt{};
    for (const LabelledImage& example : examples) {
      folds_.push_back(dealt.at(hasObjects(example) ? 1 : 0)++ % kFolds);
      if (example.complete) complete_.push_back(static_cast<int>(folds_.size()) - 1);
    }
  }

  TrainedDetector train() {
    describeObjects();
    drawBackground();
    std::optional<HogModel> model = fit(kNoFold);
    if (!model) {
      fail(ErrorKind::Argument,
           "the images have no background beside their boxes; add some that show no object, with --negatives");
    }
    for (int round = 1; round <= options_.rounds; ++round) {
      sampler_.setWeights(model->weights, model->bias);
      const std::size_t mined = mineBackground(round);
      options_.report(fmt::format("round {} of {}: {} hard negatives", round, options_.rounds, mined));
      if (mined > 0) model = fit(kNoFold);
    }
    DetectionCurve heldOut(crossValidate());
    model->threshold = chooseThreshold(heldOut);
    if (zoom_ > kNotableZoom) model->minSize = design_.object.height / zoom_;
    return {*model, static_cast<int>(objectSizes(examples_).size()), std::move(heldOut), adviseOnSize()};
  }

 private:
  void describeObjects() {
    const cv::Size size = sampler_.tileSize() + design_.geometry.cell * 2;  // With room to jitter.
    const auto cut = [&](int index) {
      const LabelledImage& example = examples_[index];
      const cv::Mat image = hasObjects(example) ? readExample(example) : cv::Mat();
      std::vector<cv::Mat> crops;
      for (const LabelledBox& label : example.boxes) {
        if (label.role == BoxRole::Object)
          crops.push_back(cropAround(image, label.box, scaleOf(label.box.size(), design_), size));
      }
      return crops;
    };
    cv::RNG random = randomFor(0, -1);
    readAhead(static_cast<int>(examples_.size()), cut, [&](int index, const std::vector<cv::Mat>& crops) {
      options_.checkpoint();
      for (const cv::Mat& crop : crops) {
        std::vector<cv::Mat> tiles(2 + *options_.jitters);
        for (int copy = 0; cv::Mat & tile : tiles) tile = sampler_.tileOf(crop, copy++, options_.mirror, random);
        objects_.add(sampler_.describeTiles(tiles), folds_[index]);
      }
    });
  }

  /// One for each round and image, since images are prepared on several threads.
  [[nodiscard]] cv::RNG randomFor(int round, int image) const {
    constexpr std::uint64_t kSpread = 0x9E3779B97F4A7C15;
    return {((options_.seed * kSpread + round) * kSpread + image + 2) * kSpread};
  }

  /// Goes through every `step`th complete image.
  void scanViews(int round, int step, const std::function<void(int, const View&, const Sampler::Filter&)>& use) {
    const auto imageAt = [&](int place) { return complete_[static_cast<std::size_t>(place) * step]; };
    const auto load = [&](int place) {
      const LabelledImage& example = examples_[imageAt(place)];
      cv::RNG random = randomFor(round, imageAt(place));
      // Never upside down, nor mirrored unless the object is: another thing could then look like it.
      return viewsOf(readExample(example), example.boxes, options_.mirror && round % 2 == 0, random);
    };
    readAhead(divideUp(static_cast<int>(complete_.size()), step), load, [&](int place, const std::vector<View>& views) {
      options_.checkpoint();
      for (const View& view : views)
        use(imageAt(place), view, [&](const cv::Rect2f& box) { return view.isBackground(box); });
    });
  }

  void drawBackground() {
    constexpr int kMaxImages = 25;  // These only start the mining off.
    const int count = std::max(static_cast<int>(complete_.size()), 1);
    const int step = divideUp(count, kMaxImages);
    const int each = std::min(kRandomBackground / divideUp(count, step), 200);
    cv::RNG random = randomFor(1, -1);
    scanViews(0, step, [&](int image, const View& view, const Sampler::Filter& allowed) {
      background_.add(sampler_.randomWindows(view.picture, each, random, allowed), folds_[image]);
    });
  }

  std::size_t mineBackground(int round) {
    const std::size_t each = std::clamp<std::size_t>(kHardBackgroundInRound / complete_.size(), 40, 200);
    HardNegatives hardest(kHardBackgroundInRound);
    std::vector<float> scores;
    scanViews(round, 1, [&](int image, const View& view, const Sampler::Filter& allowed) {
      const cv::Mat vectors = sampler_.hardWindows(view.picture, {each, hardest.threshold(), allowed}, scores);
      hardest.offer(vectors, scores, image);
    });
    for (const auto& [score, window] : hardest.kept()) background_.add(window.vector, folds_[window.image]);
    return hardest.kept().size();
  }

  /// Nothing if the other folds lack objects or background.
  [[nodiscard]] std::optional<HogModel> fit(int leftOut) const {
    const cv::Mat_<float> objects = objects_.without(leftOut);
    const cv::Mat_<float> background = background_.without(leftOut);
    if (objects.empty() || background.empty()) return std::nullopt;
    LinearClassifier classifier = fitSvm(objects, background, svmCostsOf(options_), options_.seed);
    HogModel model = design_;
    model.weights = std::move(classifier.weights);
    model.bias = classifier.bias;
    return model;
  }

  /// Runs the real detector over each fold's images, with weights fitted to the other folds' vectors.
  [[nodiscard]] std::vector<DetectionTrial> crossValidate() const {
    constexpr std::size_t kMaxInFold = 60;
    std::vector<DetectionTrial> trials;
    for (int fold = 0; fold < kFolds; ++fold) {
      std::vector<int> inFold = complete_;
      std::erase_if(inFold, [&](int image) {
        return folds_[image] != fold || cv::Size2d(examples_[image].size).area() * zoom_ * zoom_ > 0.99 * kMaxPixels;
      });
      const std::optional<HogModel> model = inFold.empty() ? std::nullopt : fit(fold);
      if (!model) continue;
      Detector detector(context_, *model,
                        {.executor = options_.executor,
                         .threshold = HardNegatives::kMinScore,
                         .minSize = design_.object.height / zoom_});
      const std::size_t count = std::min(inFold.size(), kMaxInFold);
      const auto exampleAt = [&](int place) -> const LabelledImage& {
        return examples_[inFold[place * inFold.size() / count]];
      };
      const auto load = [&](int place) { return readExample(exampleAt(place)); };
      readAhead(static_cast<int>(count), load, [&](int place, const cv::Mat& image) {
        options_.checkpoint();
        DetectionTrial& trial = trials.emplace_back(DetectionTrial{exampleAt(place).boxes, {}});
        for (const auto& [box, score] : detector.detect(image)) trial.detections.push_back({box, score});
      });
    }
    return trials;
  }

  /// The training vectors all score beyond the margin, so they say nothing of where new ones will.
  [[nodiscard]] float chooseThreshold(const DetectionCurve& curve) const {
    const auto suggestion = curve.suggestThreshold(HardNegatives::kMinScore);
    if (!suggestion) {
      options_.report(curve.objects() == 0
                          ? "threshold 0, untested: that needs boxes in more images"
                          : "threshold 0, but no held-out object was found; check the boxes, or label more");
      return 0;
    }
    const double threshold = std::round(suggestion->threshold * 1000) / 1000;
    options_.report(fmt::format("threshold {}: on held-out images it finds {} of {}, with {} in {} (AP {:.2f})",
                                threshold, suggestion->point.truePositives, counted(curve.objects(), "object"),
                                counted(suggestion->point.falsePositives, "false positive"),
                                counted(curve.images(), "image"), curve.averagePrecision()));
    return static_cast<float>(threshold);
  }

  /// Gives the size that it advises detecting from, if any.
  [[nodiscard]] std::optional<float> adviseOnSize() const {
    if (zoom_ > kNotableZoom) {
      const float enlarged = design_.object.height / zoom_;
      options_.report(fmt::format(
          "some boxes are smaller than the window's object, so the model will look from {:.0f} pixels up", enlarged));
      return enlarged;
    }
    std::vector<double> heights;
    for (const cv::Size2d& size : objectSizes(examples_))
      heights.push_back(scaleOf(size, design_) * design_.object.height);
    const double minSize = 0.8 * std::ranges::min(heights);
    if (minSize <= 2 * design_.object.height) return std::nullopt;
    options_.report(
        fmt::format("all boxes are large; for such objects, detecting with --min-size {:.0f} is faster", minSize));
    return static_cast<float>(minSize);
  }

  const Context& context_;
  const HogModel& design_;
  std::span<const LabelledImage> examples_;
  const DetectorTrainingOptions& options_;
  float zoom_;
  Sampler sampler_;
  std::vector<int> folds_;     ///< For each example.
  std::vector<int> complete_;  ///< The examples that give background.
  FoldedVectors objects_;
  FoldedVectors background_;
};

/// Gives fewer than usual where there are so many boxes that their copies would only fill memory.
int jittersFor(std::span<const LabelledImage> examples) {
  constexpr int kEnoughCopies = 5000;
  return std::clamp(kEnoughCopies / static_cast<int>(objectSizes(examples).size()) - 2, 0, kDefaultJitters);
}

TrainedDetector learnFromBoxes(const Context& context, std::span<const LabelledImage> images,
                               DetectorTrainingOptions options) {
  checkOptions(options);
  std::vector<LabelledImage> examples = examplesOf(images, options.checkpoint);
  HogModel design = fitDesign(examples, options);
  design.className = options.className;
  if (!options.jitters) options.jitters = jittersFor(examples);
  const HogGeometry& geometry = design.geometry;
  options.report(fmt::format("training on {} in {}; the window is {}x{} and the object {:.0f}x{:.0f}, in cells of {}",
                             counted(objectSizes(examples).size(), "box"), counted(examples.size(), "image"),
                             geometry.window.width, geometry.window.height, design.object.width, design.object.height,
                             geometry.cell.width));
  const engine::Device::Scope scope(deviceOf(context));
  return BoxTrainer(context, design, examples, options).train();
}

}  // namespace
}  // namespace fragsight::training

namespace fragsight {

TrainedDetector trainDetector(const Context& context, std::span<const LabelledImage> images,
                              const DetectorTrainingOptions& options) {
  return training::learnFromBoxes(context, images, labels::withCallbacks(options));
}

}  // namespace fragsight
