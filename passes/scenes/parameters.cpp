#include "passes/scenes/parameters.hpp"

#include <opencv2/core.hpp>
#include <set>

#include "engine/fail.hpp"
#include "passes/words/word_search.hpp"

namespace fragsight {

int wordVectorLength(const SceneFeatures& features, const SceneWords& words) {
  int length = 0;
  for (const cv::Mat& ofScale : words) length += ofScale.rows * (1 + features.bands);
  return length;
}

void SceneParameters::check() const {
  requireRange("the number of categories", static_cast<double>(categories.size()), 2, kMaxCategories);
  if (std::set(categories.begin(), categories.end()).size() < categories.size())
    fail(ErrorKind::Model, "two categories have the same name");
  requireRange("the number of bands", features.bands, 0, 16);
  for (int scale = 0; scale < kScales && !embedding; ++scale) {
    requireRange("a scale's weight", features.scaleWeights[scale], 1e-6, 1e6);
    checkWords(words[scale]);
    requireRange("a word's length", words[scale].cols, kDescriptorLength, kDescriptorLength);
  }
  const cv::Size needed(length(), static_cast<int>(categories.size()));
  if (weights.size() != needed || bias.size() != categories.size())
    fail(ErrorKind::Model, "it needs {} rows of {} weights, and a bias for each", needed.height, needed.width);
  if (!cv::checkRange(weights) || !cv::checkRange(bias)) fail(ErrorKind::Model, "its weights hold NaN or infinity");
  if (cv::norm(weights, cv::NORM_L1) + cv::norm(bias, cv::NORM_L1) >= 1e30)
    fail(ErrorKind::Model, "its weights are so large that scores would overflow");
}

}  // namespace fragsight
