#include "passes/words/word_search.hpp"

#include <opencv2/core.hpp>

#include "engine/cuda_status.hpp"
#include "engine/fail.hpp"

namespace fragsight {
namespace {

[[noreturn]] void failWithoutCuda() {
  fail(ErrorKind::Device, "vectors on the device need CUDA, which this codebook does not use; give it a matrix");
}

}  // namespace

void WordSearch::Words::nearestOnDevice(const float* /*vectors*/, std::size_t /*count*/, int* /*words*/,
                                        float* /*squaredDistances*/) {
  failWithoutCuda();
}

void WordSearch::loadOnDevice(const float* /*vectors*/, int /*count*/) { failWithoutCuda(); }

void checkVectors(const cv::Mat& vectors, const char* name) {
  if (vectors.dims != 2 || vectors.type() != CV_32FC1) {
    fail(ErrorKind::Argument, "the {} are {} in {} dimensions; give a CV_32FC1 matrix with one in each row", name,
         cv::typeToString(vectors.type()), vectors.dims);
  }
  requireRange("a vector's length", vectors.cols, 1, 65536);
}

bool isSound(const cv::Mat& vector) { return cv::norm(vector) < 1e18; }

void checkWords(const cv::Mat& words) {
  if (words.empty()) fail(ErrorKind::Argument, "there are no words; give at least one");
  checkVectors(words, "words");
  for (int row = 0; row < words.rows; ++row) {
    if (!isSound(words.row(row)))
      fail(ErrorKind::Argument, "word {} holds NaN or infinity, or its norm is over 1e18", row);
  }
}

void failOnVector(std::size_t row) {
  fail(ErrorKind::Argument, "vector {} holds NaN or infinity, or its norm is over 1e18", row);
}

std::unique_ptr<WordSearch> makeWordSearch(engine::Device& device, const CodebookOptions& options) {
  [[maybe_unused]] const std::optional<int> cudaDevice = engine::resolveCuda(device, options.cuda);
#if FRAGSIGHT_CUDA
  if (cudaDevice) return makeCudaSearch(device, *cudaDevice, options.deviceBytes);
#endif
  return makeHostSearch();
}

}  // namespace fragsight
