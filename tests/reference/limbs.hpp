#pragma once

#include <algorithm>
#include <cmath>

#include "tests/reference/convolution.hpp"

// The limb finder of docs/internals/limbs.md in double precision, with no transform and no separable search.
namespace fragsight::reference {

struct Bar {
  double length;
  double width;
  double degrees;

  [[nodiscard]] cv::Point2d along() const { return {std::cos(degrees * CV_PI / 180), std::sin(degrees * CV_PI / 180)}; }
  [[nodiscard]] cv::Point2d across() const { return {-along().y, along().x}; }
};

/// How much of the unit interval around `centre` lies between `low` and `high`.
inline double covered(double centre, double low, double high) {
  return std::max(0.0, std::min(centre + 0.5, high) - std::max(centre - 0.5, low));
}

inline cv::Mat_<double> edgeMask(const Bar& bar) {
  const int radius = static_cast<int>(std::hypot(bar.length, bar.width) / 2) + 2;
  cv::Mat_<double> mask(2 * radius + 1, 2 * radius + 1);
  for (int y = -radius; y <= radius; ++y) {
    for (int x = -radius; x <= radius; ++x) {
      const double u = bar.along().dot(cv::Point2d(x, y));
      const double v = bar.across().dot(cv::Point2d(x, y));
      const double sides = covered(v, 0, bar.width / 2) - covered(v, -bar.width / 2, 0);
      mask(y + radius, x + radius) = covered(u, -bar.length / 2, bar.length / 2) * sides;
    }
  }
  return mask / (bar.length * (bar.width - 1) / 2);
}

/// The channel and `margin` pixels around it: each the median of nine pixels, `spacing` apart, along the nearest edge.
inline cv::Mat_<double> surrounded(const cv::Mat_<double>& channel, int margin, int spacing) {
  std::vector<cv::Point> rim;
  cv::Point at;
  for (const cv::Point step : {cv::Point(1, 0), {0, 1}, {-1, 0}, {0, -1}}) {
    for (; cv::Rect({}, channel.size()).contains(at + step); at += step) rim.push_back(at);
  }
  cv::Mat_<double> smoothed = channel.clone();
  for (std::size_t i = 0; i < rim.size(); ++i) {
    std::vector<double> samples;
    for (int k = -4; k <= 4; ++k) samples.push_back(channel(rim[(i + (rim.size() + k) * spacing) % rim.size()]));
    std::ranges::sort(samples);
    smoothed(rim[i]) = samples[4];
  }
  cv::Mat_<double> padded;
  cv::copyMakeBorder(smoothed, padded, margin, margin, margin, margin, cv::BORDER_REPLICATE);
  channel.copyTo(padded(cv::Rect({margin, margin}, channel.size())));
  return padded;
}

/// Equation 2, for the image and `margin` pixels around it.
inline cv::Mat_<double> edgeResponse(const cv::Mat_<double>& channel, const Bar& bar, int margin, int spacing) {
  const cv::Mat_<double> mask = edgeMask(bar);
  const cv::Mat_<double> whole = convolve(surrounded(channel, margin + mask.cols, spacing), mask, cv::BORDER_CONSTANT);
  return whole(cv::Rect({mask.cols, mask.cols}, channel.size() + cv::Size(margin, margin) * 2));
}

inline double bilinear(const cv::Mat_<double>& values, cv::Point2d at) {
  double sum = 0;
  for (const int y : {cvFloor(at.y), cvFloor(at.y) + 1}) {
    for (const int x : {cvFloor(at.x), cvFloor(at.x) + 1})
      sum += values(y, x) * (1 - std::abs(at.x - x)) * (1 - std::abs(at.y - y));
  }
  return sum;
}

/// Equations 3 and 4, and the best channel.
inline cv::Mat_<double> limbScores(const std::vector<cv::Mat_<double>>& channels, const Bar& bar, int spacing) {
  const int margin = static_cast<int>(bar.width) + 2;
  cv::Mat_<double> scores(channels.front().size(), 0);
  for (const cv::Mat_<double>& channel : channels) {
    const cv::Mat_<double> edges = edgeResponse(channel, bar, margin, spacing);
    for (int y = 0; y < scores.rows; ++y) {
      for (int x = 0; x < scores.cols; ++x) {
        const cv::Point2d centre(x + margin, y + margin);
        const double one = bilinear(edges, centre + bar.across() * bar.width / 2);
        const double other = bilinear(edges, centre - bar.across() * bar.width / 2);
        if (one * other < 0) scores(y, x) = std::max(scores(y, x), std::min(std::abs(one), std::abs(other)));
      }
    }
  }
  return scores;
}

/// Equation 5: each pixel of at least `least` that is the first of the best in its 9x9 square.
inline std::vector<cv::Point> maxima(const cv::Mat_<int>& ranks, int least) {
  std::vector<cv::Point> found;
  for (int y = 0; y < ranks.rows; ++y) {
    for (int x = 0; x < ranks.cols; ++x) {
      const cv::Rect square = cv::Rect(x - 4, y - 4, 9, 9) & cv::Rect({}, ranks.size());
      const cv::Mat_<int> around = ranks(square).clone();
      const int* first = around[0];
      const auto best = static_cast<int>(std::max_element(first, first + square.area()) - first);
      if (ranks(y, x) >= least && square.tl() + cv::Point(best % square.width, best / square.width) == cv::Point(x, y))
        found.emplace_back(x, y);
    }
  }
  return found;
}

/// A limb's centre, from the ranks at five places across it, a quarter of its length before and behind its best pixel.
inline cv::Point2d refinedCentre(const cv::Mat_<double>& ranks, cv::Point best, const Bar& bar) {
  double total = 0;
  cv::Point2d moments;
  for (const double u : {-bar.length / 4, bar.length / 4}) {
    for (const double v : {-bar.width / 3, -bar.width / 6, 0.0, bar.width / 6, bar.width / 3}) {
      const double rank = bilinear(ranks, cv::Point2d(best) + u * bar.along() + v * bar.across());
      total += rank;
      moments += rank * cv::Point2d(u, v);
    }
  }
  const cv::Point2d centroid = moments / std::max(total, 1.0);
  // Under a tent as long as the limb each way, the two sections' centroid moves a third as far as the top does.
  return cv::Point2d(best) + std::clamp(3 * centroid.x, -bar.length / 4, bar.length / 4) * bar.along() +
         std::clamp(centroid.y, -0.5, 0.5) * bar.across();
}

}  // namespace fragsight::reference
