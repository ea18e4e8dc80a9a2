#include <algorithm>
#include <array>
#include <vector>

#include "passes/common/parallel.hpp"
#include "passes/scenes/describer.hpp"

namespace fragsight {
namespace {

std::vector<int> sumCells(const cv::Mat_<ushort>& gradients) {
  std::vector<int> cells(std::size_t{kCells} * kOrientations);
  const auto histogram = [&](int scale, int x, int y) {
    return &cells[static_cast<std::size_t>(firstCell(scale) + y * cellsAcross(scale) + x) * kOrientations];
  };
  constexpr int kFinestSide = kSceneSide / cellsAcross(kScales - 1);
  for (int y = 0; y < kSceneSide; ++y) {
    for (int x = 0; x < kSceneSide; ++x)
      histogram(kScales - 1, x / kFinestSide, y / kFinestSide)[gradients(y, x) % kOrientations] +=
          gradients(y, x) / kOrientations;
  }
  for (int scale = kScales - 1; scale > 0; --scale) {
    for (int i = 0; i < cellsAcross(scale) * cellsAcross(scale); ++i) {
      const int x = i % cellsAcross(scale);
      const int y = i / cellsAcross(scale);
      int* coarser = histogram(scale - 1, x / 2, y / 2);
      std::transform(coarser, coarser + kOrientations, histogram(scale, x, y), coarser, std::plus());
    }
  }
  return cells;
}

void describePatch(const int* cells, int scale, int patch, DescriptorKind kind, std::uint8_t* descriptor) {
  int main = 0;
  if (!kind.upright) {
    std::array<int, kOrientations> whole{};
    for (int cell = 0; cell < 16; ++cell)
      std::ranges::transform(whole, std::span(cellOf(cells, scale, patch, cell), whole.size()), whole.begin(),
                             std::plus());
    main = mainOrientation(whole.data());
  }
  std::array<int, kDescriptorLength> values{};
  unsigned long long total = 0;
  for (int cell = 0; cell < 16; ++cell) {
    const int* histogram = cellOf(cells, scale, patch, cell);
    for (int bin = 0; bin < 8; ++bin) total += massOf(values[8 * cell + bin] = binOf(histogram, bin, main, kind), kind);
  }
  for (int i = 0; i < kDescriptorLength; ++i) descriptor[i] = byteOf(values[i], total, scale, kind);
}

class HostDescriber : public SceneDescriber {
 public:
  HostDescriber(engine::Workspace& workspace, DescriptorKind kind)
      : gradients_(workspace), readback_(workspace.device()), kind_(kind) {}

  cv::Mat describe(std::span<const cv::Mat> images) override { return describeGradients(gradients_.run(images)); }

  BatchDescriptors describeInPlace(std::span<const cv::Mat> images) override {
    return {static_cast<int>(images.size()), describe(images)};
  }

  BatchDescriptors describeInPlace(const engine::Texture& stack, int count) override {
    return {count, describeGradients(gradients_.run(stack, count))};
  }

 private:
  cv::Mat describeGradients(const engine::Texture& gradients) {
    bytes_.create(gradients.size().height / kSceneSide, kDescriptorBytes, CV_8U);
    readback_.start(gradients.view());
    const cv::Mat all = readback_.finish();
    inParallel(bytes_.rows, [&](int image) {
      const std::vector<int> cells = sumCells(all.rowRange(image * kSceneSide, (image + 1) * kSceneSide));
      std::uint8_t* descriptor = bytes_.ptr(image);
      for (int scale = 0; scale < kScales; ++scale) {
        for (int patch = 0; patch < patchesAcross(scale) * patchesAcross(scale);
             ++patch, descriptor += kDescriptorLength)
          describePatch(cells.data(), scale, patch, kind_, descriptor);
      }
    });
    return bytes_;
  }

  SceneGradients gradients_;
  engine::Readback readback_;
  DescriptorKind kind_;
  cv::Mat bytes_;
};

}  // namespace

std::unique_ptr<SceneDescriber> makeHostDescriber(engine::Workspace& workspace, DescriptorKind kind) {
  return std::make_unique<HostDescriber>(workspace, kind);
}

}  // namespace fragsight
