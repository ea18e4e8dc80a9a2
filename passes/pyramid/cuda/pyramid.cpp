#include "passes/pyramid/cuda/pyramid.hpp"

#include <bit>

#include "passes/core/frame_texture.hpp"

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

void CudaPyramid::takeLuma(const YuvImage& image) {
  grey_.reserve(*device_, engine::CudaMemory::Kind::Device, std::bit_ceil<std::size_t>(image.size.area()));
  auto* grey = static_cast<std::uint8_t*>(grey_.data());
  octaves_[0] = {grey, image.size.width, image.size.height};
  const cv::Matx34f toGrey = image.colour.toGrey();
  engine::checkCuda(cuda::stretch({image.onDevice.get(), image.size.width, image.size.height}, image.evenSize().width,
                                  toGrey(0, 0), toGrey(0, 3), grey, stream_->get()),
                    "launching the luma's stretch");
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

const std::byte* CudaPyramid::render(const AtlasPage& page) {
  const auto bytes = static_cast<std::size_t>(page.size.area());
  if (page_.reserve(*device_, engine::CudaMemory::Kind::Device, std::bit_ceil(bytes)))
    engine::checkCuda(cudaMemsetAsync(page_.data(), 0, page_.size(), stream_->get()), "clearing a page");
  std::vector<cuda::TileSource> sources;
  sources.reserve(page.tiles.size());
  for (const AtlasTile& tile : page.tiles) sources.push_back(sourceOf(tile, page.size.width));
  engine::checkCuda(cuda::resample(sources.data(), static_cast<int>(sources.size()), page.size.width, stream_->get()),
                    "launching the pyramid");
  return static_cast<const std::byte*>(page_.data());
}

cuda::TileSource CudaPyramid::sourceOf(const AtlasTile& tile, int pageWidth) const {
  const cv::Size frame(octaves_[0].width, octaves_[0].height);
  const cv::Size level = tile.level;
  const int octave = nearestOctave(frame, level);
  const std::ptrdiff_t corner = std::ptrdiff_t{tile.origin.y} * pageWidth + tile.origin.x;
  return {octaves_[octave],
          {octaveStep(frame.width, level.width, octave), level.width, tile.area.x, tile.area.width},
          {octaveStep(frame.height, level.height, octave), level.height, tile.area.y, tile.area.height},
          static_cast<std::uint8_t*>(page_.data()) + corner};
}

}  // namespace fragsight
