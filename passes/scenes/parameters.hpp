#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "passes/scenes/descriptor.hpp"
#include "passes/scenes/embedding.hpp"

namespace fragsight {

/// How an image becomes a word vector.
struct SceneFeatures {
  DescriptorKind descriptor{};
  /// Words are counted in the whole image, and in each of this many bands from top to bottom.
  int bands = 3;
  /// A word counts 1 if it occurs at all, as in the paper. Else the root of its share of its scale's patches.
  bool presence = false;
  std::array<float, kScales> scaleWeights{0.24F, 0.34F, 0.49F, 0.7F, 1};
};

/// For each scale, the words of every category's codebook in turn, a row for each.
using SceneWords = std::array<cv::Mat, kScales>;

/// The word vector goes by scale, then the whole image and each band, then word.
int wordVectorLength(const SceneFeatures& features, const SceneWords& words);

struct SceneParameters {
  static constexpr int kMaxCategories = 256;

  std::vector<std::string> categories;
  SceneFeatures features;
  SceneWords words;
  cv::Mat_<float> weights;  ///< A row for each category.
  std::vector<float> bias;
  std::optional<SceneEmbedding> embedding{};  ///< With it, the features and the words are not used.

  /// It is that of the vector that the weights apply to.
  [[nodiscard]] int length() const { return embedding ? embedding->length : wordVectorLength(features, words); }
  /// Throws unless the parts fit one another.
  void check() const;
};

class SceneModel;

/// Throws unless `check` passes.
SceneModel modelOf(SceneParameters parameters);
const SceneParameters& parametersOf(const SceneModel& model);

}  // namespace fragsight
