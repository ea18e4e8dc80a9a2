#include "apps/bench/limb_peers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <opencv2/imgproc.hpp>

#include "apps/bench/timing.hpp"
#include "passes/limbs/shapes.hpp"

namespace fragsight::bench {
namespace {

constexpr int kChannels = 3;

cv::Mat edgeMask(const LimbShape& shape) {
  const float length = shape.size.length;
  const float width = shape.size.width;
  const int radius = cvCeil(std::hypot(length, width) / 2) + 1;
  cv::Mat_<float> mask(2 * radius + 1, 2 * radius + 1);
  mask.forEach([&](float& value, const int* at) {
    const cv::Point2f offset = cv::Point(at[1] - radius, at[0] - radius);
    const float along = offset.dot(shape.along);
    const auto across = static_cast<float>(shape.along.cross(offset));
    value = std::clamp(length / 2 - std::abs(along) + 0.5F, 0.0F, 1.0F) *
            std::clamp(width / 2 - std::abs(across) + 0.5F, 0.0F, 1.0F) * std::clamp(2 * across, -1.0F, 1.0F) /
            (length * (width - 1) / 2);
  });
  return mask;
}

/// The limb finder's steps in OpenCV's calls, a shape to a thread.
class CpuSearch {
 public:
  CpuSearch(const LimbWork& work, bool byDft)
      : work_(&work), byDft_(byDft), shapes_(shapesFor(work.options)), margin_(canvasNeedsOf(shapes_).reach.width) {
    plane_ = work.image.size() + cv::Size(2 * margin_, 2 * margin_);
    if (byDft) plane_ = {cv::getOptimalDFTSize(plane_.width), cv::getOptimalDFTSize(plane_.height)};
    for (const LimbShape& shape : shapes_) {
      const cv::Mat mask = edgeMask(shape);
      masks_.push_back(byDft ? computeSpectrum(mask) : mask);
    }
  }

  /// The best scores, from all maxima that pass the threshold.
  [[nodiscard]] std::vector<float> run() const {
    const std::vector<cv::Mat> channels = prepare(work_->image);
    std::vector<std::vector<float>> found(shapes_.size());
    cv::parallel_for_({0, static_cast<int>(shapes_.size())}, [&](const cv::Range& range) {
      for (int shape = range.start; shape < range.end; ++shape) found[shape] = findMaxima(rank(channels, shape));
    });
    std::vector<float> scores;
    for (const std::vector<float>& part : found) scores.insert(scores.end(), part.begin(), part.end());
    std::vector<float> best(std::min<std::size_t>(scores.size(), 100));
    std::ranges::partial_sort_copy(scores, best, std::greater());
    return best;
  }

 private:
  [[nodiscard]] cv::Mat computeSpectrum(const cv::Mat& mask) const {
    cv::Mat_<float> wrapped(plane_, 0);
    for (int y = 0; y < mask.rows; ++y) {
      for (int x = 0; x < mask.cols; ++x) {
        wrapped((y - mask.rows / 2 + plane_.height) % plane_.height,
                (x - mask.cols / 2 + plane_.width) % plane_.width) = mask.at<float>(y, x);
      }
    }
    cv::dft(wrapped, wrapped);
    return wrapped;
  }

  [[nodiscard]] std::vector<cv::Mat> prepare(const cv::Mat& image) const {
    const cv::Scalar surround = (cv::mean(image.row(0)) + cv::mean(image.row(image.rows - 1)) + cv::mean(image.col(0)) +
                                 cv::mean(image.col(image.cols - 1))) /
                                4;
    std::vector<cv::Mat> channels(kChannels);
    cv::parallel_for_({0, kChannels}, [&](const cv::Range& range) {
      for (int channel = range.start; channel < range.end; ++channel) {
        cv::Mat levels;
        cv::extractChannel(image, levels, channel);
        channels[channel] = cv::Mat::zeros(plane_, CV_32F);
        levels.convertTo(channels[channel](cv::Rect({margin_, margin_}, image.size())), CV_32F, 1 / 255.0,
                         -surround[channel] / 255);
        if (byDft_) cv::dft(channels[channel], channels[channel]);
      }
    });
    return channels;
  }

  [[nodiscard]] cv::Mat rank(const std::vector<cv::Mat>& channels, int shape) const {
    const cv::Size size = work_->image.size();
    const cv::Point2f centre = cv::Point2f(cv::Point(size.width - 1 + 2 * margin_, size.height - 1 + 2 * margin_)) / 2;
    const cv::Point2f side =
        cv::Point2f(-shapes_[shape].along.y, shapes_[shape].along.x) * shapes_[shape].size.width / 2;
    cv::Mat best = cv::Mat::zeros(size, CV_32F);
    cv::Mat response;
    cv::Mat near;
    cv::Mat far;
    for (const cv::Mat& channel : channels) {
      if (byDft_) {
        cv::mulSpectrums(channel, masks_[shape], response, 0);
        cv::idft(response, response, cv::DFT_SCALE | cv::DFT_REAL_OUTPUT);
      } else {
        cv::filter2D(channel, response, CV_32F, masks_[shape]);
      }
      cv::getRectSubPix(response, size, centre + side, near);
      cv::getRectSubPix(response, size, centre - side, far);
      far *= -1;
      cv::max(best, cv::min(near, far), best);
      cv::max(best, -cv::max(near, far), best);
    }
    return best;
  }

  [[nodiscard]] std::vector<float> findMaxima(const cv::Mat& ranks) const {
    cv::Mat bar;
    cv::dilate(ranks, bar, cv::Mat::ones(2 * kMaximumRadius + 1, 2 * kMaximumRadius + 1, CV_8U));
    std::vector<cv::Point> peaks;
    cv::findNonZero(ranks >= cv::max(bar, work_->options.threshold), peaks);
    std::vector<float> scores(peaks.size());
    std::ranges::transform(peaks, scores.begin(), [&](cv::Point peak) { return ranks.at<float>(peak); });
    return scores;
  }

  const LimbWork* work_;
  bool byDft_;
  std::vector<LimbShape> shapes_;
  int margin_;
  cv::Size plane_;
  std::vector<cv::Mat> masks_;  ///< Or their spectra.
};

}  // namespace

void runOpenCvPeers(const BenchSettings& settings, const LimbWork& work) {
  for (const bool byDft : {false, true}) {
    const CpuSearch search(work, byDft);
    std::vector<float> best;
    const double time = median(timeCalls(settings.seconds, [&] { best = search.run(); }));
    settings.report.addPeer(byDft ? "cv::dft" : "cv::filter2D", time,
                            fmt::format("best {:.3f}  {}", best.empty() ? 0 : best.front(), openCvAndThreads()));
  }
}

ScriptCase scriptCaseOf(const LimbWork& work) {
  nlohmann::json header{{"work", work.title}, {"angles", work.options.angles}, {"threshold", work.options.threshold}};
  for (const auto& [length, width] : work.options.sizes) header["sizes"].push_back({length, width});
  return {header, work.image};
}

void runFilterPeer(const BenchSettings& settings, const cv::Mat& image, std::span<const cv::Mat> kernels) {
  const auto filterAll = [&] {
    std::vector<cv::Mat> results(kernels.size());
    cv::parallel_for_({0, static_cast<int>(kernels.size())}, [&](const cv::Range& range) {
      for (int i = range.start; i < range.end; ++i) cv::filter2D(image, results[i], CV_32F, kernels[i]);
    });
  };
  settings.report.addPeer("cv::filter2D", median(timeCalls(settings.seconds, filterAll)), openCvAndThreads());
}

}  // namespace fragsight::bench
