#include "passes/nn/pictures.hpp"

#include <cmath>

#include "engine/fail.hpp"

namespace fragsight::nn {
namespace {

struct RegionBlock {
  std::array<float, 4> mapping;
  std::array<int, 4> picture;
};

}  // namespace

PictureSource::PictureSource(engine::Device& device, PixelRange range, ColourOrder order)
    : range_(range), order_(order), regions_(device, engine::Buffer::Kind::Device, kMaxRegions * sizeof(RegionBlock)) {}

void PictureSource::set(const TextureView& texture, std::span<const Region> regions, cv::Size size) {
  requireRange("the number of pictures in a batch", static_cast<double>(regions.size()), 1, kMaxRegions);
  std::vector<RegionBlock> blocks;
  exact_ = true;
  for (const auto& [picture, area, first] : regions) {
    for (const float number : {area.x, area.y}) requireRange("a region's corner", number, -1e6, 1e6);
    for (const float number : {area.width, area.height}) requireRange("a region's side", number, 1e-3, 1e9);
    const cv::Rect whole(cv::Point(area.tl()), size);
    exact_ = exact_ && cv::Rect2f(whole) == area && (whole & cv::Rect({}, picture)) == whole;
    blocks.push_back(
        {{area.width / static_cast<float>(size.width), area.height / static_cast<float>(size.height), area.x, area.y},
         {picture.width, picture.height, first, 0}});
  }
  if (const auto bytes = std::as_bytes(std::span(blocks)); !std::ranges::equal(bytes, written_)) {
    regions_.write(bytes);
    written_.assign(bytes.begin(), bytes.end());
  }
  folded_ =
      std::ranges::any_of(regions, [&](const Region& one) { return one.picture != texture.size || one.first > 0; });
  grey_ = !isColour(texture.format);
  arguments_ = {{"frame", texture}, {"bottomUp", texture.bottomUp}, {"Regions", regions_.whole()}};
  if (folded_) arguments_.emplace_back("storedWidth", texture.size.width);
}

Source PictureSource::source(int channels) const {
  constexpr std::array kGains{"1.0", "255.0", "2.0", "(1.0 / vec3(0.229, 0.224, 0.225))"};
  constexpr std::array kOffsets{"0.0", "0.0", "-1.0", "(-vec3(0.485, 0.456, 0.406) / vec3(0.229, 0.224, 0.225))"};
  const auto range = static_cast<std::size_t>(range_);
  return {"nn/picture.glsl",
          {fmt::format("BGR {:d}", order_ == ColourOrder::Bgr), fmt::format("EXACT {:d}", exact_),
           fmt::format("FOLDED {:d}", folded_), fmt::format("GREY_FRAME {:d}", grey_),
           fmt::format("GREY_INPUT {:d}", channels == 1), fmt::format("GAIN {}", kGains.at(range)),
           fmt::format("OFFSET {}", kOffsets.at(range))},
          exact_ && !folded_};
}

}  // namespace fragsight::nn
