#include "tests/support/strict_driver.hpp"

#include <GL/glew.h>

#include "engine/buffer.hpp"
#include "engine/device.hpp"
#include "engine/texture.hpp"
#include "tests/support/support.hpp"

TEST_CASE("the tests' driver fills new textures with rubbish, and notices a missing barrier and a large block" *
          fragsight::test::kNeedsSoftware) {
  using namespace fragsight;
  engine::Device& device = deviceOf(test::context());
  const engine::Device::Scope scope(device);
  const engine::Texture texture(device, {Format::R32F, {2, 2}});
  CHECK(std::isnan(test::context().read(texture.view()).at<float>(1, 1)));

  const auto storeThenFetch = [&](GLbitfield barrier) {
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glBindImageTexture(0, texture.view().id, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32F);
    glMemoryBarrier(barrier);
    return test::rulesBrokenBy([&] { glBindTextureUnit(0, texture.view().id); }).size();
  };
  CHECK(storeThenFetch(GL_TEXTURE_UPDATE_BARRIER_BIT) == 1);
  CHECK(storeThenFetch(GL_TEXTURE_FETCH_BARRIER_BIT) == 0);

  const engine::Buffer block(device, engine::Buffer::Kind::Device, 20'000);
  CHECK(test::rulesBrokenBy([&] { glBindBufferRange(GL_UNIFORM_BUFFER, 0, block.id(), 0, 20'000); }).size() == 1);
}
