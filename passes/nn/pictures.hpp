#pragma once

#include "passes/core/frame_texture.hpp"
#include "passes/nn/graph.hpp"

namespace fragsight::nn {

/// Pictures on the device, as the source of a graph. shaders/nn/picture.glsl is the other side.
class PictureSource {
 public:
  static constexpr int kMaxRegions = 512;

  /// What becomes one image of the network's input.
  struct Region {
    cv::Size picture;
    cv::Rect2f area;  ///< It may reach outside the picture.
    int first = 0;    ///< In a folded texture this is the index of the picture's first pixel.
  };

  PictureSource(engine::Device& device, PixelRange range, ColourOrder order);

  /// Takes the pictures for the next run, which scales each region to `size`.
  void set(const TextureView& texture, std::span<const Region> regions, cv::Size size);
  /// The node that gives those pictures, with one or three channels.
  [[nodiscard]] Source source(int channels) const;
  [[nodiscard]] std::span<const engine::Argument> arguments() const { return arguments_; }

 private:
  PixelRange range_;
  ColourOrder order_;
  bool exact_ = false;
  bool folded_ = false;
  bool grey_ = false;
  engine::Buffer regions_;
  std::vector<std::byte> written_;
  std::vector<engine::Argument> arguments_;
};

}  // namespace fragsight::nn
