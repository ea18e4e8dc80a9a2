#include "passes/words/seeding.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <opencv2/core.hpp>
#include <opencv2/core/hal/hal.hpp>

#include "passes/common/parallel.hpp"

namespace fragsight {
namespace {

/// Draws points in proportion to their squared distance from the centres so far. A pass over all points for each
/// centre would leave a GPU idle, so it draws by the distances of the last pass, and rejects a point by as much as the
/// newer centres have come closer. That is the same distribution.
class CentreSampler {
 public:
  CentreSampler(WordSearch::Words& words, const cv::Mat& points, std::uint32_t seed)
      : words_(&words), points_(points), random_(seed), distances_(points.rows, INFINITY), totals_(points.rows) {}

  struct Draw {
    int point;
    float distance;
  };

  Draw draw(const cv::Mat& centres) {
    // Rejections that cost as much as a twentieth of a pass on the host are reason for a new one.
    const int patience = std::clamp(points_.rows / 20, 8, 2000);
    if (counted_ == 0 && !centres.empty()) refresh(centres);
    while (totals_.back() > 0) {
      const auto place = std::ranges::upper_bound(totals_, random_.uniform(0.0, totals_.back()));
      const int point = std::min(static_cast<int>(place - totals_.begin()), points_.rows - 1);
      float distance = distances_[point];
      for (int i = counted_; i < centres.rows; ++i)
        distance =
            std::min(distance, cv::hal::normL2Sqr_(points_.ptr<float>(point), centres.ptr<float>(i), points_.cols));
      if (random_.uniform(0.0, 1.0) * distances_[point] < distance) return {point, distance};
      if (++rejections_ > patience) refresh(centres);
    }
    return {random_.uniform(0, points_.rows), 0};  // There is no centre yet, or every point is one.
  }

 private:
  void refresh(const cv::Mat& centres) {
    rejections_ = 0;
    if (counted_ == centres.rows) return;
    words_->assign(centres.rowRange(counted_, centres.rows));
    std::ranges::transform(distances_, words_->nearest().squaredDistances, distances_.begin(), std::ranges::min);
    std::inclusive_scan(distances_.begin(), distances_.end(), totals_.begin(), std::plus(), 0.0);
    counted_ = centres.rows;
  }

  WordSearch::Words* words_;
  cv::Mat points_;
  cv::RNG random_;
  std::vector<float> distances_;
  std::vector<double> totals_;
  int counted_ = 0;
  int rejections_ = 0;
};

/// A single draw too often falls on an outlier, or in a cluster that has its centre already.
constexpr int kDraws = 4;
using Draws = std::array<CentreSampler::Draw, kDraws>;

/// Evenly spaced points, which stand for all in judging what a new centre would gain.
class Jury {
 public:
  Jury(const cv::Mat& points, int clusters) : points_(points) {
    const int size = std::min(points.rows, 32 * std::clamp(clusters, 64, 256));
    for (std::int64_t i = 0; i < size; ++i) members_.push_back(points.row(static_cast<int>(i * points.rows / size)));
    distances_.assign(size, INFINITY);
    offers_.resize(size);
  }

  /// The point that lowers the objective most, which then counts as a centre.
  int choose(const Draws& draws) {
    inParallel(offers_.size(), [&](int member) {
      for (int i = 0; i < kDraws; ++i) {
        const float distance =
            cv::hal::normL2Sqr_(members_.ptr<float>(member), points_.ptr<float>(draws[i].point), points_.cols);
        offers_[member][i] = std::min(distances_[member], distance);
      }
    });
    const double standsFor = static_cast<double>(points_.rows) / members_.rows;
    std::array<double, kDraws> objectives{};
    for (int i = 0; i < kDraws; ++i) {
      for (const auto& offer : offers_) objectives[i] += standsFor * offer[i];
      if (standsFor > 1) objectives[i] -= draws[i].distance;  // Its own gain, as it is seldom a member.
    }
    const auto best = std::ranges::min_element(objectives) - objectives.begin();
    std::ranges::transform(offers_, distances_.begin(), [best](const auto& offer) { return offer[best]; });
    return draws[best].point;
  }

 private:
  cv::Mat points_;
  cv::Mat members_;
  std::vector<float> distances_;
  std::vector<std::array<float, kDraws>> offers_;
};

}  // namespace

cv::Mat seedCentres(WordSearch::Words& words, const cv::Mat& points, int clusters, const KMeansOptions& options) {
  CentreSampler sampler(words, points, options.seed);
  Jury jury(points, clusters);
  cv::Mat centres(clusters, points.cols, CV_32F);
  for (int i = 0; i < clusters; ++i) {
    options.checkpoint();
    Draws draws{};
    std::ranges::generate(draws, [&] { return sampler.draw(centres.rowRange(0, i)); });
    const int point = jury.choose(draws);
    if (!isSound(points.row(point))) failOnVector(point);
    points.row(point).copyTo(centres.row(i));
  }
  return centres;
}

}  // namespace fragsight
