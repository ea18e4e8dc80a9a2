#pragma once

#include <memory>
#include <opencv2/core/mat.hpp>
#include <utility>

#include <fragsight/context.hpp>

namespace fragsight {

namespace engine {
class Texture;
}

/// A Texture owns a GL_TEXTURE_2D, whose size, format and GL name never change. It keeps its context alive.
///
/// Texels travel in a matrix with one channel for each component, red first, and with row 0 at y = 0. The depth is
/// CV_8U for the 8-bit formats, CV_16U for R16 and R16UI, CV_32S for the 32-bit integers, and CV_32F for all floats,
/// RGBA16F too. An sRGB texture is uploaded and read as its encoded bytes.
class FRAGSIGHT_EXPORT Texture {
 public:
  /// This constructor makes a texture whose texels are all zero.
  Texture(const Context& context, Format format, cv::Size size);
  Texture(Texture&& other) noexcept;
  Texture& operator=(Texture&& other) noexcept;
  ~Texture();

  /// `upload` replaces all texels and returns without waiting for the GPU; the matrix may then be changed. The matrix
  /// must have the texture's size, and the type that suits its format.
  void upload(const cv::Mat& texels);
  /// `read` waits for the GPU and returns a copy of the texels. A `Readback` does the same without waiting.
  [[nodiscard]] cv::Mat read() const;

  /// The view gives the texture's size, format and GL name. Pipelines take it, and it is valid while the texture lives.
  [[nodiscard]] TextureView view() const;

 private:
  friend engine::Texture& engineTexture(const Texture& texture);
  class Impl;
  std::unique_ptr<Impl> impl_;
};

/// A PingPong holds two textures that take turns as the input and the target of a pass that is repeated.
class PingPong {
 public:
  /// This constructor makes two textures whose texels are all zero.
  PingPong(const Context& context, Format format, cv::Size size)
      : front_(context, format, size), back_(context, format, size) {}

  /// The front texture holds the latest result.
  [[nodiscard]] Texture& front() { return front_; }
  /// The front texture holds the latest result.
  [[nodiscard]] const Texture& front() const { return front_; }
  /// The back texture is the next target.
  [[nodiscard]] Texture& back() { return back_; }
  /// `swap` exchanges the two textures and copies no texels. A reference to the front still means the front afterwards,
  /// but a view or a `Uniform` follows the texture from which it was made.
  void swap() noexcept { std::swap(front_, back_); }

 private:
  Texture front_;
  Texture back_;
};

/// A Readback copies textures to the host while other work goes on. Any number of copies may be in flight.
class FRAGSIGHT_EXPORT Readback {
 public:
  explicit Readback(const Context& context);
  Readback(Readback&& other) noexcept;
  Readback& operator=(Readback&& other) noexcept;
  ~Readback();

  /// `start` begins a copy of the texture as all earlier calls leave it. The texture may then be changed or destroyed.
  void start(const Texture& texture);
  /// This overload of `start` copies a host program's texture, or a pipeline's.
  void start(const TextureView& texture);
  /// `ready` tells whether a copy is in flight and `collect` would return it without waiting.
  [[nodiscard]] bool ready() const;
  /// `collect` waits for the oldest copy in flight, and returns it as `Context::read` would.
  cv::Mat collect();
  /// `inFlight` counts the copies that have been started and not yet collected.
  [[nodiscard]] int inFlight() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace fragsight
