#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <fragsight/context.hpp>
#include <fragsight/evaluation.hpp>
#include <fragsight/hog_model.hpp>
#include <fragsight/network.hpp>
#include <fragsight/scene_classifier.hpp>

// This header trains HOG detectors and scene classifiers. The same data, options and device give the same model.
// `fragsight train` runs the same code, so a message names an option by that command's flag. See docs/toolkit.md.
namespace fragsight {

/// A checkpoint is called between the steps of slow work, on the calling thread. To cancel the work it throws, and the
/// exception reaches the caller unchanged. It may be empty.
using Checkpoint = std::function<void()>;

/// A lazy image is read each time that it is needed, so that a data set need not fit in memory.
class FRAGSIGHT_EXPORT LazyImage {
 public:
  /// Shares pixels that are in memory, without copying them. It throws unless they are 8-bit grey, BGR or BGRA.
  LazyImage(cv::Mat pixels);
  /// Stands for a JPEG, PNG, BMP or PNM file of up to 200 megapixels. The file's path is the image's name.
  explicit LazyImage(const std::filesystem::path& file);
  /// Stands for what `read` returns, which must be the same each time. Trainers call it from several threads at once.
  LazyImage(std::string name, std::function<cv::Mat()> read);

  /// Returns the name that labels and messages know the image by. It is empty for pixels in memory.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Returns the pixels as 8-bit grey, BGR or BGRA. It throws, naming the image, if they cannot be had.
  [[nodiscard]] cv::Mat read() const;

 private:
  std::string name_;
  std::function<cv::Mat()> read_;
};

/// Lists the images at any depth of a folder, in natural order, without reading them. It throws if there is none.
/// The reporter learns what else the folder holds.
FRAGSIGHT_EXPORT std::vector<LazyImage> findImages(const std::filesystem::path& folder, const Reporter& report = {});

/// A labelled image is an image with the boxes of its objects.
struct LabelledImage {
  LazyImage image;                   ///< The image may be in memory or in a file.
  std::vector<LabelledBox> boxes{};  ///< The boxes are empty for an image that shows only background.
  bool complete = true;              ///< If this is false, some objects lack a box, so no background is learnt here.
  cv::Size size{};                   ///< The image's size may be left empty. Giving it saves one reading of the image.
};

/// These options say which images `labelImages` returns besides the labelled ones.
struct LabellingOptions {
  /// By default, an image that the labels do not mention is left out.
  UnlistedImages unlisted = UnlistedImages::Skip;
  /// The backgrounds are added as showing no object, except those that are among the labelled images too.
  std::vector<LazyImage> backgrounds{};
  Reporter report{};        ///< The reporter learns of every image and box that is left out, and why.
  Checkpoint checkpoint{};  ///< The checkpoint is called for each image, and may throw to cancel the work.
};

/// Pairs the images with the labels by their names, and puts the boxes in each image's own pixels. It reads every image
/// once, and leaves out those that cannot be read. It throws if the labels are all for other images.
FRAGSIGHT_EXPORT std::vector<LabelledImage> labelImages(const GroundTruth& truth, std::span<const LazyImage> images,
                                                        const LabellingOptions& options = {});

/// A preset chooses the features that a model is trained on.
enum class TrainingPreset {
  Default,  ///< The features are those of the default models, which are the more accurate.
  Paper,    ///< The features are those of the method as it was published.
};

/// These options steer the training of a detector. The defaults are those of `fragsight train detector`.
struct DetectorTrainingOptions {
  Executor executor = Executor::Auto;               ///< The executor runs the passes that compute the features.
  TrainingPreset preset = TrainingPreset::Default;  ///< The preset chooses the features.
  /// The window's sides are multiples of 8, from 16 to 1024. By default it suits the boxes, or for crops is 64x128.
  std::optional<cv::Size> window{};
  /// The object has this size in the middle of the window. By default it suits the boxes, or the window.
  std::optional<cv::Size2f> object{};
  bool mirror = true;  ///< If this is set, an object's mirror image is such an object too. Arrows and digits clear it.
  int rounds = 4;      ///< Training runs this many rounds of hard-negative mining, from 0 to 20.
  /// Each object gets this many disturbed copies, from 0 to 100. By default it gets 8, or fewer with over 500 boxes.
  std::optional<int> jitters{};
  double cost = 0.02;       ///< The cost is the SVM's C for a negative window. An object's copies share six times that.
  std::uint32_t seed = 1;   ///< The seed decides all that is random.
  Reporter report{};        ///< The reporter learns of each round, and of every box that cannot be used.
  Checkpoint checkpoint{};  ///< The checkpoint is called for each image in each round, and may throw to cancel.
  std::string className{};  ///< The model remembers this name for its objects.
};

/// A trained detector is a model, and what training found out about it.
struct TrainedDetector {
  HogModel model;     ///< The model's threshold is the best on held-out images, or 0 if no object was found in them.
  int boxesUsed = 0;  ///< The model learnt from this many boxes. Each of the others was reported.
  DetectionCurve heldOut;  ///< This curve comes from cross-validation over the training images, in three folds.
  /// This size suits `DetectorOptions::minSize`. It is given if the boxes were far larger than the window's object, or
  /// smaller. The model remembers a smaller one.
  std::optional<float> minSize{};
};

/// Learns the images' boxes against the rest of the images. It throws if no box is usable or there is no background.
FRAGSIGHT_EXPORT TrainedDetector trainDetector(const Context& context, std::span<const LabelledImage> images,
                                               const DetectorTrainingOptions& options = {});

/// Learns from crops. Each positive covers the window, and has one object in its middle at the window's scale. The
/// negatives are images of any size that show no object.
FRAGSIGHT_EXPORT HogModel trainDetectorOnCrops(const Context& context, std::span<const LazyImage> positives,
                                               std::span<const LazyImage> negatives,
                                               const DetectorTrainingOptions& options = {});

/// A scene category is a name, and the images that show such a place.
struct SceneCategory {
  std::string name{};               ///< The name is in UTF-8, and becomes the label of the category's scenes.
  std::vector<LazyImage> images{};  ///< A category needs at least one image.
};

/// Lists a category for each subfolder, with the images under it, without reading them.
FRAGSIGHT_EXPORT std::vector<SceneCategory> findSceneCategories(const std::filesystem::path& folder,
                                                                const Reporter& report = {});

/// These options steer the training of a scene classifier. The defaults are those of `fragsight train scenes`.
struct SceneTrainingOptions {
  Executor executor = Executor::Auto;               ///< The executor runs the passes that compute the features.
  Cuda cuda = Cuda::Auto;                           ///< By default CUDA is used wherever it works.
  TrainingPreset preset = TrainingPreset::Default;  ///< The preset chooses the features.
  double cost = 2;                                  ///< The cost is the SVM's C.
  std::uint32_t seed = 1;                           ///< The seed decides all that is random.
  Reporter report{};                                ///< The reporter learns of each stage and each fold.
  Checkpoint checkpoint{};  ///< The checkpoint is called between steps, and may throw to cancel.

  /// With a network, its embedding takes the place of visual words, and the model holds the network.
  std::optional<NetworkModel> features{};
  std::string tensor{};  ///< The tensor is the embedding. By default it is the input of the last linear layer.
  std::optional<PixelRange> pixels{};   ///< The range is by default ImageNet's, or 0 to 1 for Ultralytics' exports.
  std::optional<ColourOrder> order{};   ///< The order is by default RGB.
  std::optional<cv::Size> inputSize{};  ///< Pictures are stretched to this size, which is by default the network's.
};

/// A scene trainer computes its images' features once, and then learns from all of them or from folds.
class FRAGSIGHT_EXPORT SceneTrainer {
 public:
  /// Reads every image and computes its features. It throws unless there are at least two categories, with distinct
  /// names, and every image can be read.
  SceneTrainer(const Context& context, std::span<const SceneCategory> categories,
               const SceneTrainingOptions& options = {});
  SceneTrainer(SceneTrainer&& other) noexcept;
  SceneTrainer& operator=(SceneTrainer&& other) noexcept;
  ~SceneTrainer();

  /// Returns a model that has learnt from all the images.
  SceneModel train();
  /// Deals each category evenly over two or more folds, and classifies each fold with a model trained on the others.
  /// It throws unless every category has an image for each fold.
  ConfusionMatrix crossValidate(int folds);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
