#pragma once

#include <complex>
#include <numbers>
#include <opencv2/imgproc.hpp>
#include <vector>

// The correlation tracker's stages in double precision, a real channel at a time, as docs/internals/trackers.md states
// them.
namespace fragsight::test::dcf {

using Plane = cv::Mat_<double>;
using Planes = std::vector<Plane>;
using Spectrum = cv::Mat_<std::complex<double>>;

inline Spectrum spectrumOf(const Plane& plane, int flags = 0) {
  cv::Mat spectrum;
  cv::dft(plane, spectrum, cv::DFT_COMPLEX_OUTPUT | flags);
  return spectrum;
}

inline Plane planeOf(const Spectrum& spectrum) {
  cv::Mat both;
  cv::idft(spectrum, both, cv::DFT_SCALE);
  Plane real;
  cv::extractChannel(both, real, 0);
  return real;
}

/// Each pixel's votes for 12 directions.
inline Planes votesOf(const cv::Mat_<cv::Vec4b>& tile) {
  Planes votes(12);
  for (Plane& plane : votes) plane = Plane::zeros(tile.size());
  const auto at = [&](int x, int y, int channel) {
    return tile(std::clamp(y, 0, tile.rows - 1), std::clamp(x, 0, tile.cols - 1))[channel];
  };
  for (int i = 0; i < tile.size().area(); ++i) {
    const int x = i % tile.cols;
    const int y = i / tile.cols;
    cv::Point steepest;
    for (int c = 0; c < 3; ++c) {
      const cv::Point gradient(at(x + 1, y, c) - at(x - 1, y, c), at(x, y + 1, c) - at(x, y - 1, c));
      if (gradient.dot(gradient) > steepest.dot(steepest)) steepest = gradient;
    }
    const double direction = 12 + (6 * std::atan2(steepest.y, steepest.x) / std::numbers::pi);
    const int lower = cvFloor(direction);
    votes[lower % 12](y, x) += cv::norm(steepest) * (lower + 1 - direction);
    votes[(lower + 1) % 12](y, x) += cv::norm(steepest) * (direction - lower);
  }
  return votes;
}

inline Plane reduced(const Plane& plane, int factor) {
  Plane small;
  cv::resize(plane, small, plane.size() / factor, 0, 0, cv::INTER_AREA);
  return small;
}

inline Plane smoothed(const Plane& plane, const std::vector<double>& taps) {
  Plane result;
  cv::sepFilter2D(plane, result, -1, taps, taps, {1, 1}, 0, cv::BORDER_REPLICATE);
  return result;
}

/// The 16 features of each cell of 4x4 pixels. The tile is RGBA.
inline Planes featuresOf(const cv::Mat& tile) {
  Planes histograms;
  for (const Plane& votes : votesOf(tile)) {
    cv::resize(smoothed(reduced(votes, 2), {0.125, 0.375, 0.375, 0.125}), histograms.emplace_back(), tile.size() / 4, 0,
               0, cv::INTER_NEAREST);
  }
  Plane energy = Plane::zeros(tile.size() / 4);
  Plane sum = energy.clone();
  for (int i = 0; i < 6; ++i) {
    const Plane either(histograms[i] + histograms[i + 6]);
    energy += either.mul(either);
    sum += either;
  }
  Plane norm;
  cv::sqrt(smoothed(energy, {0.25, 0.5, 0.25}) + 16, norm);
  Planes features(12);
  for (int i = 0; i < 12; ++i) features[i] = (histograms[i] + 0.4 * histograms[(i + 6) % 12] - sum * (1.4 / 12)) / norm;
  cv::Mat levels;
  tile.convertTo(levels, CV_64F, 1 / 255.0);
  std::vector<cv::Mat> channels;
  cv::split(levels, channels);
  const Plane red = reduced(channels[0], 4);
  const Plane green = reduced(channels[1], 4);
  const Plane blue = reduced(channels[2], 4);
  features.emplace_back(0.2 * sum / norm);
  features.emplace_back((red + green + blue) / 3 - 0.5);
  features.emplace_back(3 * (red - green) / (red + green + blue + 0.25));
  features.emplace_back((red + green - 2 * blue) / (red + green + blue + 0.25));
  return features;
}

/// A filter in the spatial domain, for an object of so many cells a side.
class Filter {
 public:
  explicit Filter(int objectCells) : objectCells_(objectCells) {}

  /// With no shift at (0, 0).
  [[nodiscard]] Plane respond(const Planes& features) const {
    Spectrum sum = Spectrum::zeros(features[0].size());
    for (std::size_t c = 0; c < weights_.size(); ++c) {
      cv::Mat product;
      cv::mulSpectrums(centredSpectrum(features[c]), spectrumOf(weights_[c]), product, 0, true);
      sum += product;
    }
    return planeOf(sum);
  }

  void learn(const Planes& features, double rate) {
    const int side = features[0].rows;
    const Spectrum error = spectrumOf(Plane(label(side) - respond(features)));
    Plane energy(side, side, 0.8 * side * side);
    for (const Plane& feature : features)
      centredSpectrum(feature).forEach([&](const auto& value, const int* at) { energy(at) += std::norm(value); });
    weights_.resize(features.size());
    for (std::size_t c = 0; c < features.size(); ++c) {
      Spectrum change = centredSpectrum(features[c]);
      change.forEach([&](auto& value, const int* at) { value *= std::conj(error(at)) / energy(at); });
      if (weights_[c].empty()) weights_[c] = Plane::zeros(side, side);
      weights_[c] += planeOf(change).mul(support(side), rate);
    }
  }

 private:
  static Spectrum centredSpectrum(const Plane& feature) { return spectrumOf(Plane(feature - cv::mean(feature)[0])); }

  [[nodiscard]] Plane label(int side) const {
    const double sigma = std::max(objectCells_ / 16.0, 0.6);
    Plane gaussian(side, side);
    gaussian.forEach([&](double& value, const int* at) {
      value = std::exp(-0.5 *
                       std::pow(std::hypot(std::min(at[0], side - at[0]), std::min(at[1], side - at[1])) / sigma, 2));
    });
    return gaussian * (objectCells_ == 12 ? 1 : 3);
  }

  [[nodiscard]] Plane support(int side) const {
    Plane weights(side, side);
    weights.forEach([&](double& value, const int* at) {
      const double radius =
          std::pow(std::pow(at[0] + 0.5 - (side / 2.0), 4) + std::pow(at[1] + 0.5 - (side / 2.0), 4), 0.25);
      value = std::clamp((1.4 - (2 * radius / objectCells_)) / 0.4, 0.0, 1.0);
    });
    return weights;
  }

  int objectCells_;
  Planes weights_;
};

/// The histograms of an object that fills the middle 48 pixels of an RGBA window, and of its surroundings.
class Colours {
 public:
  void learn(const cv::Mat_<cv::Vec4b>& window, double rate) {
    Plane counts = Plane::zeros(2, 4096);
    for (int y = 0; y < window.rows; y += 2) {
      for (int x = 0; x < window.cols; x += 2) {
        const cv::Point2d offset = cv::Point2d(x + 1 - (window.cols / 2.0), y + 1 - (window.rows / 2.0)) / 24;
        const double radius = std::max(std::abs(offset.x), std::abs(offset.y));
        counts(0, binOf(window(y, x))) += std::max(1 - offset.dot(offset), 0.0);
        counts(1, binOf(window(y, x))) += radius > 1.05 && radius < 2.4 ? 1 : 0;
      }
    }
    for (int row = 0; row < 2; ++row)
      shares_.row(row) = (1 - rate) * shares_.row(row) + rate * counts.row(row) / cv::sum(counts.row(row))[0];
  }

  /// Of the object's pixels and of the surroundings', those in the bin of that colour.
  [[nodiscard]] cv::Vec2d sharesOf(const cv::Vec4b& pixel) const {
    return {shares_(0, binOf(pixel)), shares_(1, binOf(pixel))};
  }

  /// For each corner of a cell: the mean likelihood in the inner box around it, less half of that in the ring.
  [[nodiscard]] Plane contrast(const cv::Mat_<cv::Vec4b>& window, int inner, int outer) const {
    Plane likelihood(window.size());
    likelihood.forEach([&](double& value, const int* at) {
      const int bin = binOf(window(at));
      value = (shares_(0, bin) + 1e-5) / (shares_(0, bin) + shares_(1, bin) + 1e-4);
    });
    const auto sums = [&](int side) {
      Plane box;
      cv::boxFilter(reduced(likelihood, 4), box, -1, {side, side}, {-1, -1}, false, cv::BORDER_REPLICATE);
      return box;
    };
    return sums(inner) / (inner * inner) - 0.5 * (sums(outer) - sums(inner)) / ((outer * outer) - (inner * inner));
  }

 private:
  static int binOf(const cv::Vec4b& pixel) { return (pixel[0] / 16 * 256) + (pixel[1] / 16 * 16) + (pixel[2] / 16); }

  Plane shares_ = Plane::zeros(2, 4096);
};

/// DSST's filter, over a row of 16 tiles.
class SizeFilter {
 public:
  void learn(const cv::Mat& tiles, double steps, double rate) {
    Plane label(1, 16);
    label.forEach(
        [&](double& value, const int* at) { value = std::exp(-0.5 * std::pow(std::remainder(at[1] - steps, 16), 2)); });
    const Spectrum wanted = spectrumOf(label);
    numerators_ *= 1 - rate;
    denominators_ *= 1 - rate;
    const Spectrum samples = samplesOf(tiles);
    for (int row = 0; row < samples.rows; ++row) {
      for (int k = 0; k < 16; ++k) {
        numerators_(row, k) += rate * wanted(k) * std::conj(samples(row, k));
        denominators_(k) += rate * std::norm(samples(row, k));
      }
    }
  }

  /// The steps at which it answers most, to a sixteenth.
  [[nodiscard]] double find(const cv::Mat& tiles) const {
    const Spectrum samples = samplesOf(tiles);
    Spectrum padded = Spectrum::zeros(1, 256);
    for (int row = 0; row < samples.rows; ++row) {
      for (int k = 0; k < 8; ++k) padded(k) += numerators_(row, k) * samples(row, k) / (denominators_(k) + 0.01);
    }
    cv::Point best;
    cv::minMaxLoc(planeOf(padded), nullptr, nullptr, nullptr, &best);
    return std::remainder(best.x / 16.0, 16);
  }

 private:
  static Spectrum samplesOf(const cv::Mat& tiles) {
    Plane samples(16 * 64, 16);
    Plane hann(1, 16);
    const auto taper = [](int cell) { return std::sqrt(std::sin(std::numbers::pi * (cell + 0.5) / 8)); };
    for (int size = 0; size < 16; ++size) {
      const Planes features = featuresOf(tiles.colRange(32 * size, 32 * (size + 1)));
      hann(size) = std::pow(std::sin(std::numbers::pi * size / 16), 2);
      for (int i = 0; i < samples.rows; ++i)
        samples(i, size) = taper(i % 8) * taper(i / 8 % 8) * features[i / 64](i / 8 % 8, i % 8);
    }
    for (int row = 0; row < samples.rows; ++row)
      samples.row(row) = hann.mul(samples.row(row) - (samples.row(row).dot(hann) / cv::sum(hann)[0]));
    return spectrumOf(samples, cv::DFT_ROWS);
  }

  Spectrum numerators_ = Spectrum::zeros(16 * 64, 16);
  Plane denominators_ = Plane::zeros(1, 16);
};

}  // namespace fragsight::test::dcf
