#include "passes/pyramid/cuda/pyramid.hpp"

#include <bit>

#include "passes/common/frame.hpp"

namespace fragsight {

cv::Mat CudaPyramid::upload(const cv::Mat& image) {
  checkPixelLimit(*device_, std::span(&image, 1));
  cv::Mat grey;
  const std::byte* pixels = uploader_.upload(image.total(), [&](std::byte* staged) {
    grey = cv::Mat(image.size(), CV_8U, staged);
    writeGrey(image, grey);
  });
  octaves_[0] = {reinterpret_cast<const std::uint8_t*>(pixels), image.cols, image.rows};
  return grey;
}

void CudaPyramid::halve() {
  std::array<std::size_t, kOctaves> ends{};
  for (int i = 1; i < kOctaves; ++i) {
    const cv::Size size = octaveSize({octaves_[0].width, octaves_[0].height}, i);
    octaves_[i] = {nullptr, size.width, size.height};
    ends[i] = ends[i - 1] + size.area();
  }
  halvings_.reserve(*device_, engine::CudaMemory::Kind::Device, std::bit_ceil(ends.back()));
  auto* start = static_cast<std::uint8_t*>(halvings_.data());
  for (int i = 1; i < kOctaves; ++i) octaves_[i].pixels = start + ends[i - 1];
  engine::checkCuda(cuda::halve(octaves_[0], start, start + ends[1], start + ends[2], stream_->get()),
                    "launching the octaves");
}

const std::byte* CudaPyramid::render(const Sheet& sheet) {
  const auto bytes = static_cast<std::size_t>(sheet.size.area());
  if (sheet_.reserve(*device_, engine::CudaMemory::Kind::Device, std::bit_ceil(bytes)))
    engine::checkCuda(cudaMemsetAsync(sheet_.data(), 0, sheet_.size(), stream_->get()), "clearing a sheet");
  std::vector<cuda::PatchSource> sources;
  sources.reserve(sheet.patches.size());
  for (const Patch& patch : sheet.patches) sources.push_back(sourceOf(patch, sheet.size.width));
  engine::checkCuda(cuda::resample(sources.data(), static_cast<int>(sources.size()), sheet.size.width, stream_->get()),
                    "launching the pyramid");
  return static_cast<const std::byte*>(sheet_.data());
}

cuda::PatchSource CudaPyramid::sourceOf(const Patch& patch, int sheetWidth) const {
  const cv::Size frame(octaves_[0].width, octaves_[0].height);
  const cv::Size level = patch.level;
  const int octave = nearestOctave(frame, level);
  const std::ptrdiff_t corner = std::ptrdiff_t{patch.origin.y} * sheetWidth + patch.origin.x;
  return {octaves_[octave],
          {octaveStep(frame.width, level.width, octave), level.width, patch.area.x, patch.area.width},
          {octaveStep(frame.height, level.height, octave), level.height, patch.area.y, patch.area.height},
          static_cast<std::uint8_t*>(sheet_.data()) + corner};
}

}  // namespace fragsight
