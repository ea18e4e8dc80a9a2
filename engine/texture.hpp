#pragma once

#include <opencv2/core/mat.hpp>

#include <fragsight/texture_view.hpp>

#include "engine/handle.hpp"

namespace fragsight::engine {

/// A shader that samples by normalised coordinates needs storage of just the texture's size.
enum class Fit { Roomy, Exact, Mipmapped };

struct TextureShape {
  Format format;
  cv::Size size;
  int layers = 0;  ///< 0 for a plain 2D texture.
  Fit fit = Fit::Roomy;
};

/// Draws into a texture's first layers, as many as the device has draw buffers.
class Framebuffer {
 public:
  Framebuffer() = default;
  Framebuffer(Device& device, const TextureView& target);
  [[nodiscard]] unsigned id() const { return handle_.id(); }

 private:
  Handle handle_;
};

class Texture {
 public:
  /// Empty until `reshape`.
  explicit Texture(Device& device) : device_(&device) {}
  Texture(Device& device, const TextureShape& shape) : device_(&device) { reshape(shape); }

  /// Keeps roomy storage while the new shape fits in it, so that mixed image sizes cost no allocations.
  /// The contents are undefined afterwards.
  Texture& reshape(const TextureShape& shape);

  /// Reshapes to the matrix, and copies it before returning. For tables; frames go through `Uploader`.
  void assign(Format format, const cv::Mat& texels);

  /// Fills the smaller levels, if there are any, from the first.
  void makeMipmaps();

  /// Marks row 0 as the bottom of the picture, until the next `reshape`.
  void setBottomUp(bool bottomUp) { view_.bottomUp = bottomUp; }

  [[nodiscard]] const TextureView& view() const { return view_; }
  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] cv::Size size() const { return view_.size; }
  [[nodiscard]] const Framebuffer& framebuffer();
  /// Returns the name through which shaders write. For an sRGB texture that is an RGBA8 view of the same storage,
  /// since GL has no sRGB images.
  [[nodiscard]] unsigned targetId() const { return unormView_ ? unormView_.id() : view_.id; }

 private:
  Device* device_;
  Handle handle_;
  Handle unormView_;
  Framebuffer framebuffer_;
  cv::Size capacity_;
  Fit fit_ = Fit::Roomy;
  TextureView view_;
};

/// Two textures that take turns as input and target.
class PingPong {
 public:
  PingPong(Texture& front, Texture& back) : front_(&front), back_(&back) {}

  /// Holds the latest result.
  [[nodiscard]] Texture& front() const { return *front_; }
  /// The next target.
  [[nodiscard]] Texture& back() const { return *back_; }
  /// Exchanges the contents, so that whoever knows the front texture always finds the latest result.
  void swap() const { std::swap(*front_, *back_); }

 private:
  Texture* front_;
  Texture* back_;
};

/// Asks GL for the size and format of a foreign GL_TEXTURE_2D.
TextureView describeTexture(unsigned id);

/// Throws unless a view from outside the library tells the truth about a live texture.
void checkView(const TextureView& view);

/// Returns the memory that such a texture takes on the device.
std::size_t byteSize(const TextureShape& shape);
/// Returns the size of the matrix from which such a texture is uploaded, or into which it is read.
std::size_t transferSize(const TextureShape& shape);

}  // namespace fragsight::engine
