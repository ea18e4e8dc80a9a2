#include "toolkit/regression/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <opencv2/core.hpp>

#include "engine/fail.hpp"
#include "toolkit/batch/files.hpp"
#include "toolkit/regression/texture_values.hpp"

namespace fragsight::regression {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::size_t kWorstPixels = 5;

double distance(double expected, double actual) {
  if (std::isnan(expected) || std::isnan(actual)) return kInfinity;
  return expected == actual ? 0 : std::abs(expected - actual);
}

/// How far apart they are, beyond what the relative tolerance allows.
double distanceOf(const PixelDifference& pixel) { return pixel.excess; }

PixelDifference differenceAt(cv::Point place, int channel, double expected, double actual, double relative) {
  const double apart = distance(expected, actual);
  const double excess = std::isinf(apart) || apart == 0 ? apart : std::max(apart - relative * std::abs(expected), 0.0);
  return {place, channel, expected, actual, excess};
}

std::string shapeOf(const cv::Mat& values) {
  return fmt::format("{}x{} {}", values.cols, values.rows, cv::typeToString(values.type()));
}

void keepIfAmongWorst(std::vector<PixelDifference>& worst, const PixelDifference& pixel) {
  if (distanceOf(pixel) == 0) return;
  worst.insert(std::ranges::upper_bound(worst, distanceOf(pixel), std::greater(), distanceOf), pixel);
  if (worst.size() > kWorstPixels) worst.pop_back();
}

std::string detailsOf(const Comparison& result, double relative) {
  std::string text = relative > 0 ? fmt::format(", after {:g} of each expected value is taken off", relative) : "";
  for (const PixelDifference& pixel : result.worst) {
    text += fmt::format("\n  at x {}, y {}, channel {}: expected {:.10g}, found {:.10g}", pixel.place.x, pixel.place.y,
                        pixel.channel, pixel.expected, pixel.actual);
  }
  return text;
}

struct ValueRange {
  double low = 0;
  double high = 0;

  void cover(const cv::Mat& doubles) {
    for (const double value : cv::Mat1d(doubles.reshape(1))) {
      if (std::isfinite(value)) *this = {std::min(low, value), std::max(high, value)};
    }
  }
};

cv::Mat coloursOf(const cv::Mat& doubles, ValueRange range) {
  const int channels = doubles.channels();
  const double gain = range.high > range.low ? 255 / (range.high - range.low) : 0;
  cv::Mat3b picture(doubles.size());
  picture.forEach([&](cv::Vec3b& colour, const int* place) {
    const auto* values = doubles.ptr<double>(place[0], place[1]);
    for (int channel = 0; channel < 3; ++channel) {
      const double value = channels == 1 || channel < channels ? values[channel % channels] : range.low;
      colour[2 - channel] = cv::saturate_cast<uchar>(gain * (std::clamp(value, range.low, range.high) - range.low));
    }
    if (std::any_of(values, values + channels, [](double value) { return std::isnan(value); })) colour = {255, 0, 255};
  });
  return {picture};
}

/// It is empty unless there are four channels.
cv::Mat alphaOf(const cv::Mat& doubles) {
  cv::Mat alpha;
  if (doubles.channels() == 4) cv::extractChannel(doubles, alpha, 3);
  return alpha;
}

bool allEqual(const cv::Mat& alpha, double value) {
  return alpha.empty() || cv::countNonZero(alpha == value) == alpha.size().area();
}

std::string encodedPicture(const cv::Mat& doubles, ValueRange range, bool withAlpha) {
  cv::Mat picture = coloursOf(doubles, range);
  if (withAlpha && doubles.channels() == 4) cv::hconcat(picture.clone(), coloursOf(alphaOf(doubles), range), picture);
  return std::string(batch::encodedFor("picture.png", picture));
}

void writePicture(const std::string& path, const cv::Mat& doubles, ValueRange range, bool withAlpha = false) {
  batch::writeNamedFile(path, encodedPicture(doubles, range, withAlpha));
}

/// The largest difference among each pixel's channels, or NaN where one of them is.
cv::Mat differences(const cv::Mat& expected, const cv::Mat& actual) {
  cv::Mat1d largest(expected.size(), 0.0);
  largest.forEach([&](double& difference, const int* place) {
    for (int channel = 0; channel < expected.channels(); ++channel) {
      const double apart =
          distance(expected.ptr<double>(place[0], place[1])[channel], actual.ptr<double>(place[0], place[1])[channel]);
      difference = std::max(difference, apart);
    }
    if (std::isinf(difference)) difference = std::numeric_limits<double>::quiet_NaN();
  });
  return largest;
}

}  // namespace

Comparison compare(const cv::Mat& expected, const cv::Mat& actual, Tolerance tolerance, Signedness words) {
  if (expected.empty() || expected.size() != actual.size() || expected.type() != actual.type()) {
    return {.maximum = kInfinity,
            .mean = kInfinity,
            .problem = fmt::format("it is {}, and {} was expected", shapeOf(actual), shapeOf(expected))};
  }
  const cv::Mat wanted = asDoubles(expected, words);
  const cv::Mat found = asDoubles(actual, words);
  const int channels = wanted.channels();
  Comparison result;
  std::size_t nans = 0;
  std::size_t beyond = 0;
  for (int y = 0; y < wanted.rows; ++y) {
    for (int x = 0; x < wanted.cols; ++x) {
      PixelDifference worst;
      for (int channel = 0; channel < channels; ++channel) {
        const PixelDifference value = differenceAt({x, y}, channel, wanted.ptr<double>(y, x)[channel],
                                                   found.ptr<double>(y, x)[channel], tolerance.relative);
        nans += std::isnan(value.expected) || std::isnan(value.actual) ? 1 : 0;
        result.mean += distanceOf(value);
        if (distanceOf(value) > distanceOf(worst)) worst = value;
      }
      beyond += distanceOf(worst) > tolerance.maximum ? 1 : 0;
      keepIfAmongWorst(result.worst, worst);
    }
  }
  result.mean /= static_cast<double>(wanted.total()) * channels;
  result.maximum = result.worst.empty() ? 0 : distanceOf(result.worst.front());
  if (nans == 0 && result.maximum <= tolerance.maximum && result.mean <= tolerance.mean) return result;

  result.problem = nans > 0
                       ? fmt::format("there is NaN in {} of {} values", nans, wanted.total() * channels)
                       : fmt::format(
                             "the largest difference is {:.3g} (allowed: {:g}) and the mean {:.3g} (allowed: "
                             "{:g}); {} of {} pixels are too far off",
                             result.maximum, tolerance.maximum, result.mean, tolerance.mean, beyond, wanted.total());
  result.problem += detailsOf(result, nans == 0 ? tolerance.relative : 0);
  return result;
}

void writeComparisonPictures(const std::filesystem::path& stem, const cv::Mat& expected, const cv::Mat& actual,
                             Signedness words) {
  std::error_code ignored;
  std::filesystem::create_directories(stem.parent_path(), ignored);
  const cv::Mat wanted = asDoubles(expected, words);
  const cv::Mat found = asDoubles(actual, words);
  ValueRange shared;
  shared.cover(wanted);
  shared.cover(found);
  const double first = wanted.ptr<double>()[wanted.channels() - 1];
  const bool withAlpha = !allEqual(alphaOf(wanted), first) || !allEqual(alphaOf(found), first);
  writePicture(stem.string() + ".expected.png", wanted, shared, withAlpha);
  writePicture(stem.string() + ".actual.png", found, shared, withAlpha);
  if (wanted.size() != found.size() || wanted.type() != found.type()) {
    std::filesystem::remove(stem.string() + ".difference.png", ignored);  // An earlier failure's would mislead.
    return;
  }
  const cv::Mat apart = differences(wanted, found);
  ValueRange range;
  range.cover(apart);
  writePicture(stem.string() + ".difference.png", apart, range);
}

std::string pictureForReview(const cv::Mat& values, Signedness words) {
  const cv::Mat doubles = asDoubles(values, words);
  const double white = values.depth() == CV_8U ? 255 : 1;
  ValueRange range{0, white};
  range.cover(doubles);
  return encodedPicture(doubles, range, !allEqual(alphaOf(doubles), white));
}

}  // namespace fragsight::regression
