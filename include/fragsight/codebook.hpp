#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <vector>

#include <fragsight/context.hpp>

// Nearest-neighbour search and k-means. Vectors are the rows of a CV_32FC1 matrix, of up to 65,536 values each.
// Their norms must be under 1e18. NaN, infinity or an overflow is an error that names its row.
namespace fragsight {

struct CodebookOptions {
  Cuda cuda = Cuda::Auto;
  /// Vectors that take more than this are streamed through the GPU in parts. 0 stands for half of its free memory.
  std::size_t deviceBytes = 0;
};

/// One of each for every vector.
struct Assignments {
  std::vector<int> words;
  std::vector<float> squaredDistances;  ///< To that word, in full precision.
};

/// Finds the nearest of a fixed set of words, by Euclidean distance. With CUDA a word may be chosen that is at most
/// 0.1% further than the nearest. Results are the same on every run.
class Codebook {
 public:
  /// The words are copied.
  Codebook(const Context& context, const cv::Mat& words, const CodebookOptions& options = {});
  Codebook(Codebook&& other) noexcept;
  Codebook& operator=(Codebook&& other) noexcept;
  ~Codebook();

  Assignments nearest(const cv::Mat& vectors);
  /// The same, all in the memory of the CUDA device `context.cuda().index`, with no gaps between the rows. Requires
  /// `usesCuda()`, and that the vectors are written. Returns when the results are.
  void nearestOnDevice(const float* vectors, std::size_t count, int* words, float* squaredDistances);

  [[nodiscard]] bool usesCuda() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

struct KMeansOptions {
  CodebookOptions search{};
  int iterations = 50;      ///< At most.
  double tolerance = 1e-4;  ///< It stops once an iteration lowers the objective by less than this part of it.
  std::uint32_t seed = 1;
  std::function<void()> checkpoint = [] {};  ///< Called between steps. It may throw, to stop the work.
};

struct Clustering {
  cv::Mat centres;
  std::vector<int> labels;  ///< Each point's centre. Every centre has a point, even if the points are duplicates.
  /// The sum of squared distances after seeding, and then after each iteration. It never rises.
  std::vector<double> objectives;
};

/// Lloyd's algorithm from a k-means++ seeding. Throws if there are fewer points than clusters.
Clustering kMeans(const Context& context, const cv::Mat& points, int clusters, const KMeansOptions& options = {});

}  // namespace fragsight
