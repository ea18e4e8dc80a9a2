#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/pipeline_base.hpp>

namespace fragsight {

struct SceneParameters;

/// Codebooks or a network, and an SVM, as `fragsight train scenes` makes them. Copies share them.
class FRAGSIGHT_EXPORT SceneModel {
 public:
  /// Returns the default model, which knows eight outdoor categories.
  static SceneModel standard();
  /// Reads a file that `save` wrote. Throws if the file is damaged or holds another kind of model.
  static SceneModel load(const std::filesystem::path& path);
  /// Reads a model from the bytes of such a file.
  static SceneModel fromBytes(std::string_view bytes);
  /// Writes a safetensors file. An existing file is replaced only once the new one is whole.
  void save(const std::filesystem::path& path) const;
  /// Returns the bytes that `save` would write.
  [[nodiscard]] std::string toBytes() const;

  /// Returns the categories' names, in the order of `Scene::scores`.
  [[nodiscard]] const std::vector<std::string>& categories() const;

 private:
  friend SceneModel modelOf(SceneParameters parameters);
  friend const SceneParameters& parametersOf(const SceneModel& model);
  SceneModel() = default;
  std::shared_ptr<const SceneParameters> parameters_;
};

/// What kind of place a picture shows.
struct Scene {
  std::string label;  ///< The label is the category with the best score.
  /// The scores are the SVM's margins for `SceneModel::categories`. They rank, and are not probabilities.
  std::vector<float> scores;

  bool operator==(const Scene&) const = default;
};

/// The options of a `SceneClassifier`.
struct SceneOptions {
  /// This chooses how the passes are run.
  Executor executor = Executor::Auto;
  /// This chooses whether CUDA kernels do part of the work.
  Cuda cuda = Cuda::Auto;
  /// If this is true, `passTimes` gives each pass's time.
  bool timePasses = false;
};

/// Says what kind of place a picture shows. Images may have up to 800 megapixels, and a million pixels a side.
class FRAGSIGHT_EXPORT SceneClassifier : public PipelineBase {
 public:
  /// Makes a classifier on that context. Throws if CUDA is demanded and missing.
  SceneClassifier(const Context& context, const SceneModel& model, const SceneOptions& options = {});

  /// Returns the category of an 8-bit grey, BGR or BGRA image. Requires that no frame is in flight.
  Scene classify(const cv::Mat& image);
  /// Returns the category of a grey, RGB or RGBA texture with values from 0 to 1. The picture stays on the GPU.
  Scene classify(const TextureView& texture);
  /// Returns the category of a frame that other pipelines may share.
  Scene classify(const Frame& frame);
  /// Returns the category of each image. The results are the same as one by one, and on a GPU come far sooner.
  std::vector<Scene> classifyAll(std::span<const cv::Mat> images);
  /// Returns the category of the oldest frame in flight. Up to 64 frames may be in flight, and are classified together.
  /// `passTimes` and the textures are then those of the whole batch.
  Scene collect();
};

}  // namespace fragsight
