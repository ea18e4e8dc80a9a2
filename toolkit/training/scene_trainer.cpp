#include "toolkit/training/scene_trainer.hpp"

#include <algorithm>
#include <exception>
#include <numeric>

#include "engine/cuda_status.hpp"
#include "engine/fail.hpp"
#include "passes/common/model_file.hpp"
#include "passes/common/parallel.hpp"
#include "passes/common/text.hpp"
#include "passes/core/frame.hpp"
#include "passes/nn/metadata.hpp"
#include "passes/scenes/describer.hpp"
#include "passes/scenes/embedder.hpp"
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

struct SceneTrainerSettings : SceneTrainingOptions {
  SceneFeatures features;
};

SceneTrainerSettings sceneSettingsOf(const SceneTrainingOptions& options) {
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

  /// Reads some in parallel, and gives what `keep` makes of each.
  [[nodiscard]] std::vector<cv::Mat> read(int first, int end, cv::Mat (*keep)(const cv::Mat&)) const {
    std::vector<cv::Mat> kept(end - first);
    std::vector<std::exception_ptr> failures(end - first);
    inParallel(kept.size(), [&](int i) {
      try {
        kept[i] = keep(images[first + i].read());
      } catch (...) {
        failures[i] = std::current_exception();
      }
    });
    for (const std::exception_ptr& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
    return kept;
  }

  std::vector<std::string> categories;
  std::vector<LazyImage> images;
  std::vector<int> labels;  ///< Each image's category.
};

/// It is empty for visual words.
std::optional<SceneEmbedding> embeddingFor(const SceneTrainingOptions& options) {
  if (!options.features) {
    if (options.tensor.empty() && !options.pixels && !options.order && !options.inputSize) return std::nullopt;
    fail(ErrorKind::Argument, "--tensor, --pixels, --order and --input-size need --features");
  }
  const NetworkModel& network = *options.features;
  if (options.preset == TrainingPreset::Paper || options.cuda == Cuda::On)
    fail(ErrorKind::Argument, "--preset paper and --cuda on are for visual words; leave them out with --features");
  // The weights of the SVM take up to 17 MB more.
  constexpr std::size_t kMaxMegabytes = kMaxModelMegabytes - 20;
  if (network.toBytes().size() > kMaxMegabytes * 1'000'000)
    fail(ErrorKind::Model, "a model can hold a network of up to {} MB; take a smaller one", kMaxMegabytes);
  const std::optional<cv::Size> size = options.inputSize ? options.inputSize : nn::statedSizeOf(network);
  if (!size)
    fail(ErrorKind::Model, "the network takes any size; give the one it was trained on, as in --input-size 224");
  const bool unit = network.metadata().contains("task");
  SceneEmbedding embedding(network, options.tensor,
                           options.pixels.value_or(unit ? PixelRange::Unit : PixelRange::ImageNet),
                           options.order.value_or(ColourOrder::Rgb), *size);
  options.report(fmt::format("the embedding is the tensor '{}', of {} values", embedding.tensor(), embedding.length));
  if (!options.pixels && !unit)
    options.report(
        "the file does not say how its pixels are normalised; ImageNet's way is taken, unless you give --pixels");
  return embedding;
}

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
  void embedAll();
  void fitWords(Fit& fit, const std::vector<int>& images, const std::string& stage);
  Fit fit(const std::vector<int>& images, const std::string& stage);
  cv::Mat learnCodebook(const std::vector<int>& images, int scale, cv::RNG& random);

  Context context_;
  LabelledScenes scenes_;
  SceneTrainerSettings options_;
  std::unique_ptr<WordSearch> search_;
  cv::Mat descriptors_;
  std::optional<SceneEmbedding> embedding_;
  std::vector<WordVector> embedded_;
};

SceneTrainer::Impl::Impl(const Context& context, std::span<const SceneCategory> categories,
                         const SceneTrainingOptions& options)
    : context_(context), scenes_(categories), options_(sceneSettingsOf(options)) {
  training::checkCategories(categories);
  requireRange("--cost", options_.cost, 1e-6, 1e6);
  const engine::Device::Scope scope(deviceOf(context));
  embedding_ = embeddingFor(options_);
  if (embedding_) {
    embedAll();
    return;
  }
  search_ = makeWordSearch(deviceOf(context), {options_.cuda});
  describeAll();
}

void SceneTrainer::Impl::embedAll() {
  engine::Workspace workspace(context_, {.executor = options_.executor});
  SceneEmbedder embedder(workspace, *embedding_);
  const auto count = static_cast<int>(scenes_.labels.size());
  // Whole photographs are large, so only as many are read as there are threads.
  const int together = std::clamp(cv::getNumThreads(), 1, 16);
  for (int first = 0; first < count; first += together) {
    const int end = std::min(first + together, count);
    for (const cv::Mat& image : scenes_.read(first, end, [](const cv::Mat& whole) { return whole; })) {
      checkImage(image);
      embedder.submit(exclusiveFrame(image));
    }
    while (std::ssize(embedded_) < (end == count ? end : end - SceneEmbedder::kDepth))
      embedded_.push_back(embedder.collect());
    options_.checkpoint();
    reportProgress(options_, "described", first, end, count);
  }
}

void SceneTrainer::Impl::describeAll() {
  engine::Workspace workspace(context_, {.executor = options_.executor});
  const auto describer = makeSceneDescriber(workspace, options_.features.descriptor,
                                            engine::resolveCuda(deviceOf(context_), options_.cuda));
  descriptors_.create(static_cast<int>(scenes_.labels.size()), kDescriptorBytes, CV_8U);
  for (int first = 0; first < descriptors_.rows; first += SceneDescriber::kBatch) {
    const int end = std::min(first + SceneDescriber::kBatch, descriptors_.rows);
    const std::vector<cv::Mat> squares = scenes_.read(first, end, sceneSquareOf);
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

void SceneTrainer::Impl::fitWords(Fit& fit, const std::vector<int>& images, const std::string& stage) {
  const engine::Device::Scope scope(deviceOf(context_));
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
}

SceneTrainer::Impl::Fit SceneTrainer::Impl::fit(const std::vector<int>& images, const std::string& stage) {
  Fit fit{{scenes_.categories, options_.features, {}, {}, {}, embedding_}, embedded_};
  SceneParameters& parameters = fit.parameters;
  if (!embedding_) fitWords(fit, images, stage);
  options_.checkpoint();
  options_.report(stage + "fitting the SVM");
  std::vector<training::LabelledVector> samples(images.size());
  std::ranges::transform(images, samples.begin(), [&](int image) {
    return training::LabelledVector{fit.vectors[image], scenes_.labels[image]};
  });
  const auto categories = static_cast<int>(scenes_.categories.size());
  for (const training::LinearClassifier& one :
       training::fitOneAgainstRest(samples, categories, parameters.length(), options_.cost, options_.seed)) {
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

void training::checkCategories(std::span<const SceneCategory> categories, int folds) {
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
