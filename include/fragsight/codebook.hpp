#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <vector>

#include <fragsight/context.hpp>

// This header offers nearest-neighbour search and k-means. Vectors are the rows of a CV_32FC1 matrix, of up to 65,536
// values each. Their norms must be under 1e18. NaN, infinity or an overflow is an error that names its row.
namespace fragsight {

/// CodebookOptions say where the search for the nearest words runs, and how much memory it may take.
struct CodebookOptions {
  Cuda cuda = Cuda::Auto;
  /// Vectors that take more than `deviceBytes` are streamed through the GPU in parts. The value 0 stands for half of
  /// the GPU's free memory.
  std::size_t deviceBytes = 0;
};

/// Assignments hold the nearest word of each vector, and its distance.
struct Assignments {
  std::vector<int> words;
  std::vector<float> squaredDistances;  ///< Each distance is from a vector to its word, in full precision.
};

/// A Codebook finds the nearest of a fixed set of words, by Euclidean distance. With CUDA it may choose a word that is
/// at most 0.1% further than the nearest. Results are the same on every run.
class FRAGSIGHT_EXPORT Codebook {
 public:
  /// This constructor copies the words, which are the rows of a CV_32FC1 matrix.
  Codebook(const Context& context, const cv::Mat& words, const CodebookOptions& options = {});
  Codebook(Codebook&& other) noexcept;
  Codebook& operator=(Codebook&& other) noexcept;
  ~Codebook();

  /// `nearest` returns the nearest word of each row of a CV_32FC1 matrix.
  Assignments nearest(const cv::Mat& vectors);
  /// `nearestOnDevice` finds the nearest words with all data in the memory of the CUDA device `context.cuda().index`,
  /// and no gaps between the rows. It requires `usesCuda()`, and that the vectors have been written. It returns when
  /// the results have been written.
  void nearestOnDevice(const float* vectors, std::size_t count, int* words, float* squaredDistances);

  [[nodiscard]] bool usesCuda() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// KMeansOptions say how `kMeans` starts and when it stops.
struct KMeansOptions {
  CodebookOptions search{};
  int iterations = 50;  ///< The clustering runs at most this many iterations.
  /// The clustering stops once an iteration lowers the objective by less than this fraction of it.
  double tolerance = 1e-4;
  std::uint32_t seed = 1;
  /// The checkpoint is called between steps. It may throw, to stop the work.
  std::function<void()> checkpoint = [] {};
};

/// A Clustering is the result of `kMeans`.
struct Clustering {
  cv::Mat centres;
  /// The labels give each point's centre. Every centre has a point, even if the points are duplicates.
  std::vector<int> labels;
  /// The objectives are the sums of squared distances after seeding and after each iteration. They never rise.
  std::vector<double> objectives;
};

/// `kMeans` runs Lloyd's algorithm from a k-means++ seeding. It throws if there are fewer points than clusters.
FRAGSIGHT_EXPORT Clustering kMeans(const Context& context, const cv::Mat& points, int clusters,
                                   const KMeansOptions& options = {});

}  // namespace fragsight
