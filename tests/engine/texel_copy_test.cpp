#include "tests/engine/host.hpp"

#include "engine/device.hpp"
#include "engine/texel_copy.hpp"

using namespace fragsight;
using namespace fragsight::test;

TEST_CASE("a host's sRGB texture is copied as its stored bytes, and is left as it was") {
  const Host host;
  const Context adopted = Context::adopt();
  engine::Texture target(deviceOf(adopted));
  for (const GLenum internalFormat : {GL_SRGB8, GL_SRGB, GL_SRGB8_ALPHA8, GL_SRGB_ALPHA}) {
    CAPTURE(internalFormat);
    const bool alpha = internalFormat == GL_SRGB8_ALPHA8 || internalFormat == GL_SRGB_ALPHA;
    const cv::Mat bytes = picture({36, 21}, alpha ? 4 : 3, static_cast<int>(internalFormat));
    TextureView source = adopted.wrap(makeTexture(bytes, internalFormat, alpha ? GL_RGBA : GL_RGB));
    for (const bool bottomUp : {true, false}) {
      source.bottomUp = bottomUp;
      source.size -= cv::Size(1, 2);
      const engine::Device::Scope scope(deviceOf(adopted));
      const TextureView copy = engine::copyAsUnorm(source, target);
      CHECK(copy.format == (alpha ? Format::RGBA8 : Format::RGB8));
      CHECK(copy.bottomUp == bottomUp);
      checkClose(adopted.read(copy), bytes(cv::Rect({}, source.size)), 0);
      checkError([&] { engine::copyAsUnorm(copy, target); }, ErrorKind::Argument, {"sRGB"});
    }
    GLint filter = 0;
    glGetTextureParameteriv(source.id, GL_TEXTURE_MIN_FILTER, &filter);
    CHECK(filter == GL_NEAREST_MIPMAP_LINEAR);
  }
}
