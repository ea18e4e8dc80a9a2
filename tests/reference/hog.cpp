#include "tests/reference/hog.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <vector>

namespace fragsight::reference {
namespace {

using Values = std::vector<double>;

Values valuesAt(const cv::Mat& map, cv::Point at) {
  const auto* first = map.ptr<double>(at.y, at.x);
  return {first, first + map.channels()};
}

template <typename Function>
cv::Mat tabulate(cv::Size size, Function function) {
  cv::Mat map(size, CV_64FC(static_cast<int>(function(cv::Point()).size())));
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) std::ranges::copy(function(cv::Point(x, y)), map.ptr<double>(y, x));
  }
  return map;
}

double dot(const Values& a, const Values& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

void scale(Values& values, double factor) {
  for (double& value : values) value *= factor;
}

int pattern(const cv::Mat_<uchar>& grey, cv::Point at) {
  const std::array<cv::Point, 8> ring{{{1, 0}, {1, -1}, {0, -1}, {-1, -1}, {-1, 0}, {-1, 1}, {0, 1}, {1, 1}}};
  const auto brighter = [&](int i) { return std::sqrt(grey(at + ring[i % 8])) - std::sqrt(grey(at)) > 0.24; };
  int count = 0;
  int changes = 0;
  for (int i = 0; i < 8; ++i) {
    count += static_cast<int>(brighter(i));
    changes += static_cast<int>(brighter(i) != brighter(i + 1));
  }
  return changes <= 2 ? count : 9;
}

double binPosition(cv::Point2d gradient, const HogGeometry& geometry) {
  const double period = geometry.signedBins ? 360 : 180;
  const double degrees = std::atan2(gradient.y, gradient.x) * 180 / std::numbers::pi + 360;
  const double bins = degrees / period * geometry.bins;
  if (geometry.norm == HogNorm::L2) return std::fmod(std::floor(bins + 1e-9), geometry.bins);
  return std::fmod(geometry.norm == HogNorm::L2Hys ? bins - 0.5 : bins, geometry.bins);
}

void addVotes(const Values& pixel, double weight, const HogGeometry& geometry, double* histogram) {
  const int lower = static_cast<int>(pixel[1]);
  histogram[lower % geometry.bins] += weight * pixel[0] * (lower + 1 - pixel[1]);
  histogram[(lower + 1) % geometry.bins] += weight * pixel[0] * (pixel[1] - lower);
  if (geometry.norm != HogNorm::PerCell) return;
  histogram[geometry.bins + static_cast<int>(pixel[2])] += weight;
  for (int i = 0; i < 3; ++i) histogram[geometry.bins + 10 + i] += weight * pixel[3 + i];
}

/// By the distance of the pixel's middle from the cell's, in cells.
double bilinear(cv::Point pixel, cv::Point2d cellMiddle, cv::Size cell) {
  return std::max(0.0, 1 - std::abs(pixel.x + 0.5 - cellMiddle.x) / cell.width) *
         std::max(0.0, 1 - std::abs(pixel.y + 0.5 - cellMiddle.y) / cell.height);
}

double spatialWeight(cv::Point pixel, cv::Point cell, const HogGeometry& geometry) {
  const cv::Size size = geometry.cell;
  if (geometry.norm == HogNorm::L2) return 1;
  if (geometry.norm == HogNorm::PerCell) return bilinear(pixel, cv::Point(size), size);
  const double distance = std::hypot(pixel.x - geometry.block.width / 2.0, pixel.y - geometry.block.height / 2.0);
  return std::exp(-std::pow(distance / geometry.sigma, 2) / 2) *
         bilinear(pixel, {(cell.x + 0.5) * size.width, (cell.y + 0.5) * size.height}, size);
}

cv::Size cellsInBlock(const HogGeometry& geometry) {
  return {geometry.block.width / geometry.cell.width, geometry.block.height / geometry.cell.height};
}

/// What `PerCell` uses of one cell.
struct Cell {
  Cell(const cv::Mat& histograms, cv::Point at, const HogGeometry& geometry) {
    const Values all = valuesAt(histograms, at);
    const int bins = geometry.bins;
    oriented.assign(all.begin(), all.begin() + bins);
    folded.resize(bins / 2);
    for (int bin = 0; bin < bins; ++bin) folded[bin % (bins / 2)] += all[bin];
    patterns.assign(all.begin() + bins, all.begin() + bins + 10);
    scale(patterns, 1.0 / geometry.cell.area());
    const auto root = [&](int i) { return std::sqrt(all[bins + 10 + i] / geometry.cell.area() / 255); };
    y = 0.299 * root(0) + 0.587 * root(1) + 0.114 * root(2);
    u = root(0) - root(1);
    v = (root(0) + root(1)) / 2 - root(2);
  }
  Values oriented, folded, patterns;
  double y, u, v;
};

Values cellFeatures(const cv::Mat& histograms, cv::Point at, const HogGeometry& geometry) {
  const Cell cell(histograms, at, geometry);
  Values norms;
  for (const cv::Point corner : {cv::Point(-1, -1), {0, -1}, {-1, 0}, {0, 0}}) {
    double energy = std::pow(geometry.epsilon, 2);
    for (int i = 0; i < 4; ++i) {
      const Values folded = Cell(histograms, at + corner + cv::Point(i % 2, i / 2), geometry).folded;
      energy += dot(folded, folded);
    }
    norms.push_back(std::sqrt(energy));
  }
  const auto clippedSum = [&](const Values& values, const Values& divisors) {
    double sum = 0;
    for (const double value : values) {
      for (const double divisor : divisors) sum += std::min<double>(value / divisor, geometry.clip);
    }
    return sum;
  };
  Values features;
  for (const double value : cell.oriented) features.push_back(std::sqrt(clippedSum({value}, norms) / 5));
  for (const double value : cell.folded) features.push_back(std::sqrt(clippedSum({value}, norms) / 5));
  for (const double norm : norms) features.push_back(clippedSum(cell.folded, {norm}) / std::sqrt(geometry.bins));
  for (const double share : cell.patterns) features.push_back(std::sqrt(share) / 2);
  features.push_back(0.3 * cell.y);
  for (const double hue : {cell.u, -cell.u, cell.v, -cell.v})
    features.push_back(hue > 0 ? 0.3 * hue / (hue + 0.05) : 0);

  Values shapeSteps;
  for (const cv::Point side : {cv::Point(-1, 0), {1, 0}, {0, -1}, {0, 1}}) {
    const Cell other(histograms, at + side, geometry);
    const double step = std::abs(cell.y - other.y) + 2 * std::abs(cell.u - other.u) + 2 * std::abs(cell.v - other.v);
    features.push_back(0.3 * step / (step + 0.1));
    const double cosine = dot(cell.oriented, other.oriented) / std::sqrt(dot(cell.oriented, cell.oriented) + 1e-8) /
                          std::sqrt(dot(other.oriented, other.oriented) + 1e-8);
    shapeSteps.push_back(0.4 * std::sqrt(1 - cosine));
  }
  features.insert(features.end(), shapeSteps.begin(), shapeSteps.end());
  return features;
}

double rowProduct(const cv::Mat& features, cv::Point at, const HogModel& model, int row) {
  const int length = model.geometry.grid().width * features.channels();
  const auto* values = features.ptr<double>(at.y, at.x);
  return std::inner_product(values, values + length, model.weights.begin() + static_cast<std::ptrdiff_t>(row) * length,
                            0.0);
}

}  // namespace

cv::Mat gradients(const cv::Mat& image, const HogGeometry& geometry) {
  cv::Mat_<cv::Vec3b> colour;
  cv::merge(std::vector(image.channels() == 1 ? 3 : 1, image), colour);
  cv::Mat_<uchar> grey;
  cv::cvtColor(colour, grey, cv::COLOR_BGR2GRAY);
  return tabulate(image.size() - cv::Size(2, 2), [&](cv::Point corner) {
    const cv::Point at = corner + cv::Point(1, 1);
    cv::Point2d best;
    for (int channel = 0; channel < 3; ++channel) {
      const auto level = [&](int right, int down) {
        const cv::Point there = at + cv::Point(right, down);
        return std::pow(geometry.colour ? colour(there)[channel] : grey(there), geometry.gamma ? 0.5 : 1);
      };
      const cv::Point2d gradient(level(1, 0) - level(-1, 0), level(0, 1) - level(0, -1));
      if (gradient.dot(gradient) > best.dot(best)) best = gradient;
    }
    const cv::Vec3d bgr = geometry.colour ? colour(at) : cv::Vec3b::all(grey(at));
    return Values{cv::norm(best), binPosition(best, geometry), static_cast<double>(pattern(grey, at)), bgr[2], bgr[1],
                  bgr[0]};
  });
}

cv::Mat histograms(const cv::Mat& gradients, const HogGeometry& geometry) {
  const cv::Size support = geometry.norm == HogNorm::L2 ? geometry.cell : geometry.block;
  const cv::Size cells = geometry.norm == HogNorm::L2Hys ? cellsInBlock(geometry) : cv::Size(1, 1);
  const std::size_t length = geometry.bins + (geometry.norm == HogNorm::PerCell ? 13 : 0);
  const cv::Size positions((gradients.cols - support.width) / geometry.stride.width + 1,
                           (gradients.rows - support.height) / geometry.stride.height + 1);
  const cv::Mat weights = tabulate(support, [&](cv::Point pixel) {
    Values inCells(cells.area());
    for (int cell = 0; cell < cells.area(); ++cell)
      inCells[cell] = spatialWeight(pixel, {cell % cells.width, cell / cells.width}, geometry);
    return inCells;
  });
  return tabulate(positions, [&](cv::Point position) {
    Values all(length * cells.area());
    for (int i = 0; i < support.area(); ++i) {
      const cv::Point pixel(i % support.width, i / support.width);
      const Values voter = valuesAt(
          gradients, pixel + cv::Point(position.x * geometry.stride.width, position.y * geometry.stride.height));
      for (int cell = 0; cell < cells.area(); ++cell)
        addVotes(voter, weights.ptr<double>(pixel.y, pixel.x)[cell], geometry, &all[cell * length]);
    }
    return all;
  });
}

cv::Mat features(const cv::Mat& histograms, const HogGeometry& geometry) {
  if (geometry.norm == HogNorm::PerCell) {
    return tabulate(histograms.size() - cv::Size(2, 2),
                    [&](cv::Point position) { return cellFeatures(histograms, position + cv::Point(1, 1), geometry); });
  }
  if (geometry.norm == HogNorm::L2Hys) {
    return tabulate(histograms.size(), [&](cv::Point position) {
      Values block = valuesAt(histograms, position);
      scale(block, 1 / (cv::norm(block) + static_cast<double>(block.size()) / 10));
      for (double& value : block) value = std::min<double>(value, geometry.clip);
      scale(block, 1 / (cv::norm(block) + 0.001));
      return block;
    });
  }
  const cv::Size cells = cellsInBlock(geometry);
  return tabulate(histograms.size() - cells + cv::Size(1, 1), [&](cv::Point position) {
    Values block = histograms(cv::Rect(position, cells)).clone().reshape(1, 1);
    scale(block, 1 / std::hypot(cv::norm(block), geometry.epsilon));
    return block;
  });
}

cv::Mat rowSums(const cv::Mat& features, const HogModel& model) {
  const cv::Size grid = model.geometry.grid();
  return tabulate({features.cols - grid.width + 1, features.rows}, [&](cv::Point at) {
    Values sums(grid.height);
    for (int row = 0; row < grid.height; ++row) sums[row] = rowProduct(features, at, model, row);
    return sums;
  });
}

cv::Mat_<double> scores(const cv::Mat& features, const HogModel& model) {
  const cv::Size grid = model.geometry.grid();
  const Values weights(model.weights.begin(), model.weights.end());
  return tabulate(features.size() - grid + cv::Size(1, 1), [&](cv::Point at) {
    return Values{model.bias + dot(weights, features(cv::Rect(at, grid)).clone().reshape(1, 1))};
  });
}

cv::Mat_<double> scoreLevel(const cv::Mat& level, const HogModel& model, cv::Size padding) {
  const HogGeometry& geometry = model.geometry;
  cv::Size margin = padding + cv::Size(1, 1);
  if (geometry.norm == HogNorm::PerCell) margin += geometry.cell * 3 / 2;
  cv::Mat padded;
  cv::copyMakeBorder(level, padded, margin.height, margin.height, margin.width, margin.width,
                     geometry.border == Border::Reflect ? cv::BORDER_REFLECT_101 : cv::BORDER_REPLICATE);
  return scores(features(histograms(gradients(padded, geometry), geometry), geometry), model);
}

bool isPeak(const cv::Mat_<double>& scores, cv::Point at) {
  const cv::Rect around = cv::Rect(at - cv::Point(1, 1), cv::Size(3, 3)) & cv::Rect({}, scores.size());
  const cv::Mat_<double> near = scores(around).clone();
  const auto first = static_cast<int>(std::max_element(near[0], near[0] + near.total()) - near[0]);
  return around.tl() + cv::Point(first % around.width, first / around.width) == at;
}

}  // namespace fragsight::reference
