#include <algorithm>
#include <exception>
#include <numeric>

#include <fragsight/training.hpp>

#include "engine/cuda_status.hpp"
#include "engine/fail.hpp"
#include "passes/common/parallel.hpp"
#include "passes/common/text.hpp"
#include "passes/scenes/describer.hpp"
#include "passes/scenes/word_vectors.hpp"
#include "passes/words/k_means.hpp"
#include "toolkit/labels/reporting.hpp"
#include "toolkit/training/linear_svm.hpp"

namespace fragsight {
namespace {

/// For each scale, shared out among up to `kMaxSharingCategories` categories. Further ones add words.
constexpr std::array<int, kScales> kWords{64, 192, 384, 768, 1024};
constexpr int kMaxSharingCategories = 64;
constexpr int kMaxPointsForWord = 200;
/// With fewer, a word would be one training image's own.
constexpr int kMinPointsForWord = 4;

struct SceneSettings : SceneTrainingOptions {
  SceneFeatures features;
};

SceneSettings sceneSettingsOf(const SceneTrainingOptions& options) {
  const SceneFeatures paper{{false, false}, 0, true, {1, 1, 1, 1, 1}};
  return {labels::withCallbacks(options), options.preset == TrainingPreset::Paper ? paper : SceneFeatures{}};
}

/// The images of all categories in one list.
struct LabelledScenes {
  explicit LabelledScenes(std::span<const SceneCategory> given) {
    for (const SceneCategory& category : given) {
      images.insert(images.end(), category.images.begin(), category.images.end());
      labels.resize(images.size(), static_cast<int>(categories.size()));
      categories.push_back(category.name);
    }
  }

  [[nodiscard]] cv::Mat read(int index) const { return images[index].read(); }

  std::vector<std::string> categories;
  std::vector<LazyImage> images;
  std::vector<int> labels;  ///< Each image's category.
};

/// Reports only at every tenth of the way.
void reportProgress(const SceneTrainingOptions& options, const std::string& what, int before, int done, int all) {
  if (10LL * before / all != 10LL * done / all) options.report(fmt::format("{}: {} of {}", what, done, all));
}

void checkFolds(const LabelledScenes& scenes, int folds) {
  for (int category = 0; category < std::ssize(scenes.categories); ++category) {
    const auto images = std::ranges::count(scenes.labels, category);
    if (images == 0) fail(ErrorKind::Argument, "the category {} has no images", scenes.categories[category]);
    if (images < folds) {
      fail(ErrorKind::Argument, "the category {} has {} images, too few for {} folds; add some, or take fewer folds",
           scenes.categories[category], images, folds);
    }
  }
}

}  // namespace

class SceneTrainer::Impl {
 public:
  Impl(const Context& context, std::span<const SceneCategory> categories, const SceneTrainingOptions& options);

  SceneModel train();
  ConfusionMatrix crossValidate(int folds);

 private:
  struct Fit {
    SceneParameters parameters;
    std::vector<WordVector> vectors;  ///< Of every image.
  };

  void describeAll();
  Fit fit(const std::vector<int>& images, const std::string& stage);
  cv::Mat learnCodebook(const std::vector<int>& images, int scale, cv::RNG& random);

  Context context_;
  LabelledScenes scenes_;
  SceneSettings options_;
  std::unique_ptr<WordSearch> search_;
  cv::Mat descriptors_;
};

SceneTrainer::Impl::Impl(const Context& context, std::span<const SceneCategory> categories,
                         const SceneTrainingOptions& options)
    : context_(context), scenes_(categories), options_(sceneSettingsOf(options)) {
  check(categories);
  requireRange("--cost", options_.cost, 1e-6, 1e6);
  const engine::Device::Scope scope(deviceOf(context));
  search_ = makeWordSearch(deviceOf(context), {options_.cuda});
  describeAll();
}

void SceneTrainer::Impl::describeAll() {
  engine::Workspace workspace(context_, {.executor = options_.executor});
  const auto describer = makeSceneDescriber(workspace, options_.features.descriptor,
                                            engine::resolveCuda(deviceOf(context_), options_.cuda));
  descriptors_.create(static_cast<int>(scenes_.labels.size()), kDescriptorBytes, CV_8U);
  for (int first = 0; first < descriptors_.rows; first += SceneDescriber::kBatch) {
    const int end = std::min(first + SceneDescriber::kBatch, descriptors_.rows);
    std::vector<cv::Mat> squares(end - first);
    std::vector<std::exception_ptr> failures(end - first);
    inParallel(squares.size(), [&](int i) {
      try {
        squares[i] = sceneSquareOf(scenes_.read(first + i));
      } catch (...) {
        failures[i] = std::current_exception();
      }
    });
    for (const std::exception_ptr& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
    const cv::Mat batch = describer->describe(squares);
    inParallel(squares.size(), [&](int i) { batch.row(i).copyTo(descriptors_.row(first + i)); });
    options_.checkpoint();
    reportProgress(options_, "described", first, end, descriptors_.rows);
  }
}

cv::Mat SceneTrainer::Impl::learnCodebook(const std::vector<int>& images, int scale, cv::RNG& random) {
  constexpr int kIterations = 15;
  options_.checkpoint();
  const int patches = patchesAcross(scale) * patchesAcross(scale);
  const std::int64_t available = std::ssize(images) * patches;
  const int share = kWords[scale] / std::min(static_cast<int>(scenes_.categories.size()), kMaxSharingCategories);
  const auto words = static_cast<int>(std::clamp<std::int64_t>(available / kMinPointsForWord, 1, share));
  const auto count = static_cast<int>(std::min<std::int64_t>(available, std::int64_t{kMaxPointsForWord} * words));
  cv::Mat points(count, kDescriptorLength, CV_32F);
  for (int i = 0; i < count; ++i) {
    // One from each of as many equal runs.
    const std::int64_t begin = available * i / count;
    const std::int64_t chosen = begin + random(available * (i + 1) / count - begin);
    const uchar* bytes =
        descriptors_.ptr(images[chosen / patches]) + (firstPatch(scale) + chosen % patches) * kDescriptorLength;
    std::copy_n(bytes, kDescriptorLength, points.ptr<float>(i));
  }
  return kMeans(
             *search_, points, words,
             {.iterations = kIterations, .tolerance = 1e-3, .seed = random.next(), .checkpoint = options_.checkpoint})
      .centres;
}

SceneTrainer::Impl::Fit SceneTrainer::Impl::fit(const std::vector<int>& images, const std::string& stage) {
  const engine::Device::Scope scope(deviceOf(context_));
  Fit fit{{scenes_.categories, options_.features, {}, {}, {}}, {}};
  SceneParameters& parameters = fit.parameters;
  const auto categories = static_cast<int>(scenes_.categories.size());
  cv::RNG random(options_.seed);
  options_.report(stage + "learning the codebooks");
  for (int category = 0; category < categories; ++category) {
    std::vector<int> own;
    std::ranges::copy_if(images, std::back_inserter(own), [&](int image) { return scenes_.labels[image] == category; });
    for (int scale = 0; scale < kScales; ++scale) parameters.words[scale].push_back(learnCodebook(own, scale, random));
  }

  options_.report(stage + "counting the words");
  WordCounter counter(*search_, parameters.features, parameters.words);
  for (int first = 0; first < descriptors_.rows; first += SceneDescriber::kBatch) {
    const int end = std::min(first + SceneDescriber::kBatch, descriptors_.rows);
    options_.checkpoint();
    std::ranges::move(counter.count({end - first, descriptors_.rowRange(first, end)}), std::back_inserter(fit.vectors));
    if (stage.empty()) reportProgress(options_, "counted", first, end, descriptors_.rows);
  }

  options_.report(stage + "fitting the SVM");
  std::vector<training::LabelledVector> samples(images.size());
  std::ranges::transform(images, samples.begin(), [&](int image) {
    return training::LabelledVector{fit.vectors[image], scenes_.labels[image]};
  });
  const int length = wordVectorLength(parameters.features, parameters.words);
  for (const training::LinearClassifier& one :
       training::fitOneAgainstRest(samples, categories, length, options_.cost, options_.seed)) {
    parameters.weights.push_back(cv::Mat(one.weights).reshape(1, 1));
    parameters.bias.push_back(one.bias);
  }
  return fit;
}

SceneModel SceneTrainer::Impl::train() {
  std::vector<int> all(scenes_.labels.size());
  std::iota(all.begin(), all.end(), 0);
  return modelOf(fit(all, {}).parameters);
}

ConfusionMatrix SceneTrainer::Impl::crossValidate(int folds) {
  requireAtLeast("--folds", folds, 2);
  checkFolds(scenes_, folds);
  std::vector<int> order(scenes_.labels.size());
  std::iota(order.begin(), order.end(), 0);
  cv::RNG random(options_.seed);
  cv::randShuffle(order, 1, &random);
  std::ranges::stable_sort(order, {}, [&](int image) { return scenes_.labels[image]; });

  const auto categories = static_cast<int>(scenes_.categories.size());
  cv::Mat_<int> confusion(categories, categories, 0);
  for (int fold = 0; fold < folds; ++fold) {
    std::vector<int> learnt;
    std::vector<int> held;
    for (int i = 0; i < std::ssize(order); ++i) {
      std::vector<int>& part = i % folds == fold ? held : learnt;
      part.push_back(order[i]);
    }
    const std::string stage = fmt::format("fold {} of {}: ", fold + 1, folds);
    const Fit fitted = fit(learnt, stage);
    int right = 0;
    for (const int image : held) {
      const std::vector<float> scores = scoresOf(fitted.vectors[image], fitted.parameters);
      const auto taken = static_cast<int>(std::ranges::max_element(scores) - scores.begin());
      ++confusion(scenes_.labels[image], taken);
      right += static_cast<int>(taken == scenes_.labels[image]);
    }
    options_.report(fmt::format("{}{} of {} right", stage, right, held.size()));
  }
  return {scenes_.categories, confusion};
}

void SceneTrainer::check(std::span<const SceneCategory> categories, int folds) {
  if (categories.size() < 2 || std::ssize(categories) > SceneParameters::kMaxCategories) {
    fail(ErrorKind::Argument, "it takes from 2 to {} categories, a subfolder for each; found {}",
         SceneParameters::kMaxCategories, categories.size());
  }
  for (const SceneCategory& category : categories) {
    if (asText(category.name) != category.name)
      fail(ErrorKind::Argument, "the category {} needs a name in UTF-8", asText(category.name));
    if (std::ranges::count(categories, category.name, &SceneCategory::name) > 1)
      fail(ErrorKind::Argument, "two categories read as {}; give their folders names in UTF-8", category.name);
  }
  checkFolds(LabelledScenes(categories), folds);
}

SceneTrainer::SceneTrainer(const Context& context, std::span<const SceneCategory> categories,
                           const SceneTrainingOptions& options)
    : impl_(std::make_unique<Impl>(context, categories, options)) {}
SceneTrainer::SceneTrainer(SceneTrainer&& other) noexcept = default;
SceneTrainer& SceneTrainer::operator=(SceneTrainer&& other) noexcept = default;
SceneTrainer::~SceneTrainer() = default;

SceneModel SceneTrainer::train() { return impl_->train(); }
ConfusionMatrix SceneTrainer::crossValidate(int folds) { return impl_->crossValidate(folds); }

}  // namespace fragsight
