#pragma once

#include <functional>

#include <fragsight/scene_classifier.hpp>

#include "passes/scenes/describer.hpp"
#include "passes/scenes/word_vectors.hpp"

namespace fragsight::training {

struct LabelledScenes {
  std::vector<std::string> categories;
  std::vector<int> labels;
  /// Called once for each label, from several threads at once.
  std::function<cv::Mat(int index)> read;
};

struct SceneTrainerOptions {
  Executor executor = Executor::Auto;
  Cuda cuda = Cuda::Auto;
  SceneFeatures features{};
  double cost = 2;  ///< The SVM's C.
  std::uint32_t seed = 1;
  std::function<void(const std::string&)> report = [](const std::string& /*progress*/) {};
  /// Called between steps. What it throws ends the work.
  std::function<void()> checkpoint = [] {};
};

/// The method as published.
SceneFeatures paperSceneFeatures();

/// Describes the images once, and then learns from all of them or from folds.
class SceneTrainer {
 public:
  /// Throws unless `check` passes.
  SceneTrainer(const Context& context, LabelledScenes scenes, SceneTrainerOptions options);

  /// Throws unless there are enough categories, each with an image for every fold.
  static void check(const LabelledScenes& scenes, int folds = 1);

  SceneModel train();
  /// Each category is dealt evenly over the folds, and each fold has its own codebooks. Gives how often a row's
  /// category was taken for a column's.
  cv::Mat_<int> crossValidate(int folds);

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
  SceneTrainerOptions options_;
  std::unique_ptr<WordSearch> search_;
  cv::Mat descriptors_;
};

}  // namespace fragsight::training
