#pragma once

#include <algorithm>
#include <cmath>

#include "tests/reference/convolution.hpp"

// The limb finder of docs/limbs.md in double precision, with no transform and no separable search.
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

inline double edgeMean(const cv::Mat_<double>& channel) {
  double sum = 0;
  for (int i = 0; i < 16; ++i) {
    const int x = static_cast<int>((i + 0.5) / 16 * channel.cols);
    const int y = static_cast<int>((i + 0.5) / 16 * channel.rows);
    sum += channel(0, x) + channel(channel.rows - 1, x) + channel(y, 0) + channel(y, channel.cols - 1);
  }
  return sum / 64;
}

/// Equation 2, for the image and `margin` pixels around it.
inline cv::Mat_<double> edgeResponse(const cv::Mat_<double>& channel, const Bar& bar, int margin) {
  cv::Mat_<double> padded;
  cv::copyMakeBorder(channel - edgeMean(channel), padded, margin, margin, margin, margin, cv::BORDER_CONSTANT);
  return convolve(padded, edgeMask(bar), cv::BORDER_CONSTANT);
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
inline cv::Mat_<double> limbScores(const std::vector<cv::Mat_<double>>& channels, const Bar& bar) {
  const int margin = static_cast<int>(bar.width) + 2;
  cv::Mat_<double> scores(channels.front().size(), 0);
  for (const cv::Mat_<double>& channel : channels) {
    const cv::Mat_<double> edges = edgeResponse(channel, bar, margin);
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

}  // namespace fragsight::reference
