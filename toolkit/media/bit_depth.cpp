#include "toolkit/media/bit_depth.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <opencv2/core.hpp>
#include <span>
#include <vector>

namespace fragsight::media {
namespace {

constexpr int kSixteenBitLevels = 1 << 16;

struct Levels {
  double black = 0;
  double white = 0;
};

/// The darkest and brightest samples, without outliers such as a sensor's dead and hot pixels. `ranked(n)` gives the
/// sample of rank n, from the darkest.
template <typename Ranked>
Levels levelsInUse(std::size_t count, const Ranked& ranked) {
  std::size_t first = count / 1000;
  std::size_t last = count - 1 - first;
  const double spread = ranked(last) - ranked(first);
  // On a flat ground, the few other samples are the subject.
  if (spread == 0) return {ranked(0), ranked(count - 1)};
  const Levels fences{ranked(first) - spread, ranked(last) + spread};
  while (first > 0 && ranked(first - 1) >= fences.black) --first;
  while (last + 1 < count && ranked(last + 1) <= fences.white) ++last;
  return {ranked(first), ranked(last)};
}

cv::Mat stretched(const cv::Mat& image, Levels levels) {
  const double gain = 255 / (levels.white - levels.black);
  cv::Mat result;
  image.convertTo(result, CV_8U, gain, -gain * levels.black);
  return result;
}

cv::Mat fromSixteenBits(const cv::Mat& image) {
  const std::span samples(image.ptr<std::uint16_t>(), image.total() * image.channels());
  std::vector<std::size_t> upTo(kSixteenBitLevels);
  for (const std::uint16_t sample : samples) ++upTo[sample];
  std::partial_sum(upTo.begin(), upTo.end(), upTo.begin());
  const Levels levels = levelsInUse(samples.size(), [&](std::size_t rank) {
    return static_cast<double>(std::ranges::upper_bound(upTo, rank) - upTo.begin());
  });
  const double range = levels.white - levels.black;
  if (range > 0 && 2 * range < kSixteenBitLevels) return stretched(image, levels);
  cv::Mat result(image.size(), CV_8UC(image.channels()));
  std::ranges::transform(samples, result.data, [](std::uint16_t sample) { return sample >> 8; });
  return result;
}

/// Takes signed integers and floats, which have no range of their own but the convention of 0 to 1.
cv::Mat fromNumbers(const cv::Mat& image) {
  cv::Mat numbers;
  image.convertTo(numbers, CV_32F);
  const std::span samples(numbers.ptr<float>(), numbers.total() * numbers.channels());
  std::vector<float> sorted;
  std::ranges::copy_if(samples, std::back_inserter(sorted), [](float sample) { return std::isfinite(sample); });
  std::ranges::sort(sorted);
  Levels levels{0, 1};
  const float median = sorted.empty() ? 0 : sorted[sorted.size() / 2];
  const bool conventional = image.depth() >= CV_32F && median >= 0 && median <= 1;
  if (!conventional && sorted.front() < sorted.back())
    levels = levelsInUse(sorted.size(), [&](std::size_t rank) { return double{sorted[rank]}; });
  // The conversion saturates only within the range of an int.
  for (float& sample : samples)
    sample =
        static_cast<float>(std::isnan(sample) ? levels.black : std::clamp<double>(sample, levels.black, levels.white));
  return stretched(numbers, levels);
}

}  // namespace

cv::Mat toEightBits(const cv::Mat& image) {
  if (image.depth() == CV_8U) return image;
  if (image.depth() != CV_16U) return fromNumbers(image);
  return fromSixteenBits(image.isContinuous() ? image : image.clone());
}

}  // namespace fragsight::media
