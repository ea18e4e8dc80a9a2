#include <fragsight/texture.hpp>

#include <opencv2/core/check.hpp>

#include "engine/format.hpp"
#include "engine/public/checks.hpp"
#include "engine/texel_copy.hpp"
#include "engine/transfer.hpp"

namespace fragsight {

class Texture::Impl {
 public:
  Impl(Context owner, const engine::TextureShape& shape)
      : context(std::move(owner)), texture(deviceOf(context), shape), uploader(deviceOf(context), kUploadsInFlight) {}

  static constexpr int kUploadsInFlight = 3;

  Context context;
  engine::Texture texture;
  engine::Uploader uploader;
};

engine::Texture& engineTexture(const Texture& texture) { return requireLive(texture.impl_, "Texture").texture; }

Texture::Texture(const Context& context, Format format, cv::Size size) {
  const engine::Device::Scope scope(deviceOf(context));
  impl_ = std::make_unique<Impl>(context, engine::TextureShape{format, size});
  engine::clearTexels(impl_->texture);
  engine::Device::checkErrors("clearing a texture");
}

Texture::Texture(Texture&& other) noexcept = default;
Texture& Texture::operator=(Texture&& other) noexcept = default;
Texture::~Texture() = default;

void Texture::upload(const cv::Mat& texels) {
  Impl& impl = requireLive(impl_, "Texture");
  const cv::Size size = impl.texture.size();
  const engine::FormatTraits& traits = engine::traitsOf(impl.texture.view().format);
  if (texels.dims > 2) fail(ErrorKind::Argument, "the matrix has {} dimensions; give it rows and columns", texels.dims);
  if (texels.size() != size) {
    fail(ErrorKind::Argument, "the matrix is {}x{} and the texture is {}x{}; resize it, or make another texture",
         texels.cols, texels.rows, size.width, size.height);
  }
  if (texels.type() != traits.matType) {
    fail(ErrorKind::Argument, "the matrix is {} and the texture is {}; convert the matrix to {}",
         cv::typeToString(texels.type()), traits.name, cv::typeToString(traits.matType));
  }
  const engine::Device::Scope scope(impl.texture.device());
  impl.uploader.upload(impl.texture, [&](cv::Mat& staged) { texels.copyTo(staged); });
  engine::Device::checkErrors("uploading a texture");
}

cv::Mat Texture::read() const { return requireLive(impl_, "Texture").context.read(view()); }

TextureView Texture::view() const { return engineTexture(*this).view(); }

}  // namespace fragsight
