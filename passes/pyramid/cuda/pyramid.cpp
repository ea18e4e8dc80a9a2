#include "passes/pyramid/cuda/pyramid.hpp"

#include <bit>

#include "engine/arithmetic.hpp"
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
  std::array<std::size_t, cuda::kOctaveCount> ends{};
  for (int i = 1; i < cuda::kOctaveCount; ++i) {
    octaves_[i] = {nullptr, divideUp(octaves_[0].width, 1 << i), divideUp(octaves_[0].height, 1 << i)};
    ends[i] = ends[i - 1] + static_cast<std::size_t>(octaves_[i].width) * octaves_[i].height;
  }
  halvings_.reserve(*device_, engine::CudaMemory::Kind::Device, std::bit_ceil(ends.back()));
  auto* start = static_cast<std::uint8_t*>(halvings_.data());
  for (int i = 1; i < cuda::kOctaveCount; ++i) octaves_[i].pixels = start + ends[i - 1];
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
  const cuda::Octave& frame = octaves_[0];
  const cv::Size level = patch.level;
  int octave = 0;
  while (octave + 1 < cuda::kOctaveCount && level.width <= frame.width >> (octave + 1) &&
         level.height <= frame.height >> (octave + 1)) {
    ++octave;
  }
  // The reciprocal of the inverse, not the ratio: OpenCV rounds that way, and it decides ties.
  const auto step = [octave](int from, int to) { return 1 / (static_cast<double>(to) / from) / (1 << octave); };
  const std::ptrdiff_t corner = std::ptrdiff_t{patch.origin.y} * sheetWidth + patch.origin.x;
  return {octaves_[octave],
          {step(frame.width, level.width), level.width, patch.area.x, patch.area.width},
          {step(frame.height, level.height), level.height, patch.area.y, patch.area.height},
          static_cast<std::uint8_t*>(sheet_.data()) + corner};
}

}  // namespace fragsight
