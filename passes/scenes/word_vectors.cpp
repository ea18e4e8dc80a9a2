#include "passes/scenes/word_vectors.hpp"

#include <algorithm>

#include "passes/common/parallel.hpp"

namespace fragsight {

WordCounter::WordCounter(WordSearch& search, const SceneFeatures& features, const SceneWords& words)
    : search_(&search), features_(features) {
  for (int scale = 0; scale < kScales; ++scale) {
    words_[scale] = search.makeWords();
    words_[scale]->assign(words[scale]);
    sizes_[scale] = words[scale].rows;
  }
}

std::vector<WordVector> WordCounter::count(const cv::Mat& descriptors) {
  std::vector<WordVector> vectors(descriptors.rows);
  for (int scale = 0, start = 0; scale < kScales; start += sizes_[scale++] * (1 + features_.bands)) {
    const int patches = patchesAcross(scale) * patchesAcross(scale);
    bytes_.resize(std::max(bytes_.size(), vectors.size() * patches * kDescriptorLength));
    const cv::Mat gathered(descriptors.rows * patches, kDescriptorLength, CV_8U, bytes_.data());
    for (int image = 0; image < descriptors.rows; ++image)
      descriptorsAt(descriptors.row(image), scale).copyTo(gathered.rowRange(image * patches, (image + 1) * patches));
    search_->load(gathered);
    const std::vector<int> words = words_[scale]->nearest().words;
    inParallel(vectors.size(), [&](int image) {
      append(vectors[image], scale, start,
             std::span(words).subspan(static_cast<std::size_t>(image) * patches, patches));
    });
  }
  for (WordVector& vector : vectors) {
    double squares = 0;
    for (const auto& [index, value] : vector) squares += value * value;
    for (auto& [index, value] : vector) value *= static_cast<float>(1 / std::sqrt(squares));
  }
  return vectors;
}

void WordCounter::append(WordVector& vector, int scale, int start, std::span<const int> words) const {
  const int across = patchesAcross(scale);
  std::vector<int> counts(static_cast<std::size_t>(sizes_[scale]) * (1 + features_.bands));
  for (int patch = 0; patch < across * across; ++patch) {
    ++counts[words[patch]];
    const int band = (patch / across + 1) * features_.bands / (across + 1);  // Where its centre lies.
    if (features_.bands > 0) ++counts[(1 + band) * sizes_[scale] + words[patch]];
  }
  for (int i = 0; i < std::ssize(counts); ++i) {
    if (counts[i] == 0) continue;
    const float value = features_.presence ? 1 : std::sqrt(static_cast<float>(counts[i])) / static_cast<float>(across);
    vector.emplace_back(start + i, features_.scaleWeights[scale] * value);
  }
}

std::vector<float> scoresOf(const WordVector& vector, const SceneParameters& parameters) {
  std::vector<float> scores = parameters.bias;
  for (int category = 0; category < parameters.weights.rows; ++category) {
    for (const auto& [index, value] : vector) scores[category] += parameters.weights(category, index) * value;
  }
  return scores;
}

cv::Mat descriptorsAt(const cv::Mat& image, int scale) {
  return image.reshape(1, kPatches).rowRange(firstPatch(scale), firstPatch(scale + 1));
}

}  // namespace fragsight
