#include "passes/correlation/size_filters.hpp"

#include <algorithm>
#include <complex>
#include <numbers>

namespace fragsight::correlation {
namespace {

// These two are DSST's.
constexpr float kSizeLearningRate = 0.025F;
constexpr float kSizeRegularisation = 0.01F;

constexpr float kSizeStep = 1.04F;
constexpr int kSizeCells = 8;

using SizeSpectrum = std::array<std::complex<float>, kSizes>;

engine::Defines sizeDefines() {
  engine::Defines defines = viewDefines();
  defines.set("SIZES", kSizes).set("SIZE_CELLS", kSizeCells).set("SIZE_STEP", kSizeStep);
  return defines.unroll("EACH_SIZE", kSizes);
}

/// Where the real part of the inverse transform is greatest, between the samples.
float peakOf(const SizeSpectrum& spectrum) {
  constexpr int kFine = 4 * kSizes;
  // A row for each frequency. Clang 18 reads past the end of a single row that is indexed modulo its length.
  static const auto kRoots = [] {
    std::array<std::array<std::complex<float>, kFine>, kSizes / 2> roots;
    for (int frequency = 0; frequency < kSizes / 2; ++frequency) {
      for (int i = 0; i < kFine; ++i)
        roots[frequency][i] = std::polar(1.0, 2 * std::numbers::pi * frequency * i / kFine);
    }
    return roots;
  }();
  std::array<float, kFine> response{};
  for (int frequency = 1; frequency < kSizes / 2; ++frequency) {
    const std::complex<float> both = spectrum[frequency] + std::conj(spectrum[kSizes - frequency]);
    for (int i = 0; i < kFine; ++i) {
      const std::complex<float> root = kRoots[frequency][i];
      response[i] += (both.real() * root.real()) - (both.imag() * root.imag());
    }
  }
  const auto best = static_cast<int>(std::ranges::max_element(response) - response.begin());
  const float before = response[(best + kFine - 1) % kFine];
  const float after = response[(best + 1) % kFine];
  const float vertex = 0.5F * (after - before) / std::max((2 * response[best]) - before - after, 1e-12F);
  return (static_cast<float>(best < kFine / 2 ? best : best - kFine) + vertex) * kSizes / kFine;
}

}  // namespace

Placement resized(const Placement& placement, cv::Vec2f steps) {
  const cv::Vec2f zoom(std::pow(kSizeStep, steps[0]), std::pow(kSizeStep, steps[1]));
  return {placement.centre, placement.axes * cv::Matx22f::diag(zoom)};
}

SizeFilters::SizeFilters(engine::Workspace& workspace)
    : workspace_(&workspace),
      features_(workspace, {"size_", "correlation/size_samples.glsl", kSizeCells, {kSizes, 2}}, sizeDefines()),
      numerators_(workspace, "size_filters", {Format::RGBA32F, cv::Size(4 * kSizes, 2) * kSizeCells},
                  "correlation/learn_sizes.glsl", sizeDefines()),
      transform_(workspace, "size_spectra", "correlation/size_spectra.glsl", sizeDefines()),
      multiply_(workspace, "size_products", "correlation/size_products.glsl", sizeDefines()),
      readback_(workspace.device()) {}

void SizeFilters::begin(const TextureView& frame, const View& view) {
  numerators_.clear(view.slot);
  denominators_.resize(std::max<std::size_t>(denominators_.size(), view.slot + 1));
  denominators_[view.slot] = {};
  measure(frame, {&view, 1});
  learnAt({&view, 1}, 1);
}

std::vector<cv::Vec2f> SizeFilters::measure(const TextureView& frame, std::span<const View> views) {
  const ViewList list(views);
  const engine::Texture& features = features_.compute(frame, list);
  engine::Texture& spectra = workspace_->texture("size_spectra", {Format::RGBA32F, features.size()});
  transform_.run(spectra, {{"features", features}});
  engine::Texture& products = workspace_->texture("size_products", {Format::RGBA32F, {kSizes, features.size().height}});
  multiply_.run(products, list.with({{"spectra", spectra}, {"models", numerators_.models()}}));
  readback_.start(products.view());
  const cv::Mat_<cv::Vec4f> rows = readback_.finish();

  std::vector<cv::Vec2f> steps(views.size());
  measured_.assign(views.size(), {});
  for (int filter = 0; filter < 2 * list.size(); ++filter) {
    const int view = filter / 2;
    const int axis = filter % 2;
    SizeSpectrum response;
    for (int frequency = 0; frequency < kSizes; ++frequency) {
      cv::Vec4f sum;
      for (int row = 0; row < kSizeCells; ++row) sum += rows((filter * kSizeCells) + row, frequency);
      // The energy of the real channels is that of the packed ones, shared with the mirrored frequency.
      for (const int either : {frequency, (kSizes - frequency) % kSizes}) measured_[view](axis, either) += sum[2] / 2;
      const float denominator = denominators_[views[view].slot](axis, frequency) + kSizeRegularisation;
      response[frequency] = std::complex(sum[0], sum[1]) / denominator;
    }
    steps[view][axis] = peakOf(response);
  }
  return steps;
}

void SizeFilters::learn(std::span<const View> views) { learnAt(views, kSizeLearningRate); }

void SizeFilters::learnAt(std::span<const View> views, float learningRate) {
  numerators_.update(
      ViewList(views).with({{"spectra", workspace_->texture("size_spectra")}, {"learningRate", learningRate}}));
  for (std::size_t i = 0; i < views.size(); ++i) {
    Energies& known = denominators_[views[i].slot];
    known += (measured_[i] - known) * (learningRate * views[i].rate);
  }
}

}  // namespace fragsight::correlation
