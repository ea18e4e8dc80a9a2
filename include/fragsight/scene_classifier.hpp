#pragma once

#include <filesystem>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <fragsight/context.hpp>

namespace fragsight {

struct SceneParameters;

/// Codebooks and an SVM, as `fragsight train scenes` makes them. Copies share them.
class SceneModel {
 public:
  /// Eight outdoor categories.
  static SceneModel standard();
  static SceneModel load(const std::filesystem::path& path);
  /// An existing file is replaced only once the new one is whole.
  void save(const std::filesystem::path& path) const;

  [[nodiscard]] const std::vector<std::string>& categories() const;

 private:
  friend SceneModel modelOf(SceneParameters parameters);
  friend const SceneParameters& parametersOf(const SceneModel& model);
  SceneModel() = default;
  std::shared_ptr<const SceneParameters> parameters_;
};

struct Scene {
  std::string label;  ///< The category with the best score.
  /// The SVM's margin for each of `SceneModel::categories`. They rank, and are not probabilities.
  std::vector<float> scores;

  bool operator==(const Scene&) const = default;
};

struct SceneOptions {
  Executor executor = Executor::Auto;
  Cuda cuda = Cuda::Auto;
  bool timePasses = false;
};

/// Says what kind of place a picture shows. Images may have up to 800 megapixels, and a million pixels a side.
class SceneClassifier {
 public:
  SceneClassifier(const Context& context, const SceneModel& model, const SceneOptions& options = {});
  SceneClassifier(SceneClassifier&& other) noexcept;
  SceneClassifier& operator=(SceneClassifier&& other) noexcept;
  ~SceneClassifier();

  /// `image` is 8-bit grey, BGR or BGRA.
  Scene classify(const cv::Mat& image);
  /// `texture` is grey, RGB or RGBA, with values from 0 to 1. It is read back, since the host resizes images.
  Scene classify(const TextureView& texture);
  /// The same results as one by one, and on a GPU far sooner.
  std::vector<Scene> classifyAll(std::span<const cv::Mat> images);

  /// Never `Auto`.
  [[nodiscard]] Executor executor() const;
  [[nodiscard]] bool usesCuda() const;
  /// Of the last batch of up to 64 images, the host's stages too. Empty without `timePasses`.
  [[nodiscard]] const std::vector<PassTime>& passTimes() const;

  /// The intermediate textures of the last batch; docs/scenes.md describes them.
  [[nodiscard]] std::vector<std::string> textureNames() const;
  /// Valid until the next call.
  [[nodiscard]] TextureView texture(std::string_view name) const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
