#pragma once

#include <span>

#include "passes/scenes/describer.hpp"
#include "passes/scenes/parameters.hpp"
#include "passes/words/word_search.hpp"

namespace fragsight {

/// The entries that are not zero, in order of index. They have a norm of 1.
using WordVector = std::vector<std::pair<int, float>>;

/// Quantises each descriptor among the words of its own scale, and counts them.
class WordCounter {
 public:
  /// The search must outlive it.
  WordCounter(WordSearch& search, const SceneFeatures& features, const SceneWords& words);

  /// One for each image.
  std::vector<WordVector> count(const BatchDescriptors& descriptors);

 private:
  void load(const BatchDescriptors& descriptors, int scale);
  void append(WordVector& vector, int scale, int start, std::span<const int> words) const;

  WordSearch* search_;
  SceneFeatures features_;
  std::array<std::unique_ptr<WordSearch::Words>, kScales> words_;
  std::array<int, kScales> sizes_{};
  std::vector<uchar> bytes_;
};

/// The SVM's margin for each category.
std::vector<float> scoresOf(const WordVector& vector, const SceneParameters& parameters);

/// One scale's descriptors in an image's row of bytes, a row for each patch.
cv::Mat descriptorsAt(const cv::Mat& image, int scale);

}  // namespace fragsight
