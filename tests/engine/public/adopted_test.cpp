#include "tests/engine/host.hpp"

#include <fragsight/pass.hpp>
#include <fragsight/timer.hpp>

#include "tests/engine/public/formats.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

constexpr const char* kCopy = R"(
  uniform sampler2D source;
  vec4 pass(ivec2 p) { return texture(source, (vec2(p) + 0.5) / vec2(targetSize)); })";

}  // namespace

TEST_CASE("the engine works in a host's context whatever its state, and each call or scope gives that state back") {
  const cv::Mat image = picture({32, 16}, 4);
  for (const Executor executor : kExecutors) {
    for (const bool scoped : {false, true}) {
      const Host host;
      disturbState();
      const std::vector<GLint> before = stateNow();
      const Context adopted = Context::adopt();
      {
        std::optional<Context::Scope> scope;
        if (scoped) scope.emplace(adopted);
        // Inside a scope the state stays fragsight's, which shows that no call pays for putting it back.
        const auto checkState = [&] { CHECK((stateNow() == before) == !scoped); };
        PingPong pair(adopted, Format::SRGBA8, image.size());
        checkState();
        checkClose(pair.back().read(), cv::Mat::zeros(image.size(), image.type()), 0);
        pair.front().upload(image);
        checkState();
        Timer timer(adopted);
        timer.start();
        Pass(adopted, {kCopy}, {executor}).run(pair.back(), {{"source", pair.front(), TextureFilter::Linear}});
        checkState();
        timer.stop();
        Readback readback(adopted);
        readback.start(pair.back());
        checkState();
        checkClose(readback.collect(), image, 0);
        CHECK(timer.collect() > 0);
        checkError([&] { Pass(adopted, {kCopy}, {executor}).run(pair.back()); }, ErrorKind::Shader, {"missing"});
        checkState();
      }
      CHECK(stateNow() == before);
      CHECK(glGetError() == GL_NO_ERROR);
    }
  }
}

TEST_CASE("a host's textures in a renderer's formats are wrapped, read, and given to a pass") {
  struct Case {
    GLenum internalFormat, pixelFormat;
    Format format;
    int channels;
  };
  const Host host;
  const Context adopted = Context::adopt();
  Pass copy(adopted, {kCopy});
  for (const auto& [internalFormat, pixelFormat, format, channels] :
       {Case{GL_RG8, GL_RG, Format::RG8, 2}, Case{GL_RG, GL_RG, Format::RG8, 2}, Case{GL_R16, GL_RED, Format::R16, 1},
        Case{GL_RGBA16F, GL_RGBA, Format::RGBA16F, 4}, Case{GL_SRGB8, GL_RGB, Format::SRGB8, 3},
        Case{GL_SRGB, GL_RGB, Format::SRGB8, 3}, Case{GL_SRGB8_ALPHA8, GL_RGBA, Format::SRGBA8, 4},
        Case{GL_SRGB_ALPHA, GL_RGBA, Format::SRGBA8, 4}}) {
    const cv::Mat bytes = picture({16, 8}, channels);
    const TextureView view = adopted.wrap(makeTexture(bytes, internalFormat, pixelFormat));
    CHECK(view.format == format);
    cv::Mat read = adopted.read(view);
    const double white = std::map<int, double>{{CV_8U, 255}, {CV_16U, 65535}, {CV_32F, 1}}.at(read.depth());
    read.convertTo(read, CV_8U, 255 / white);
    checkClose(read, bytes, 0);

    const bool srgb = format == Format::SRGB8 || format == Format::SRGBA8;
    Texture target(adopted, srgb ? Format::SRGBA8 : Format::RGBA8, view.size);
    copy.run(target, {{"source", view}});
    for (int channel = 0; channel < channels; ++channel)
      checkClose(channelOf(target.read(), channel), channelOf(bytes, channel), 0);
  }
}

TEST_CASE("the engine's objects leave nothing behind in a host's context") {
  const Host host;
  const int before = liveObjects();
  for (const Executor executor : kExecutors) {
    const Context adopted = Context::adopt();
    PingPong pair(adopted, Format::SRGBA8, {8, 8});
    Timer timer(adopted);
    timer.start();
    Pass copy(adopted, {kCopy}, {executor});
    copy.run(pair.back(), {{"source", pair.front(), TextureFilter::Linear}});
    Readback readback(adopted);
    readback.start(pair.back());
    CHECK(liveObjects() > before);
  }
  CHECK(liveObjects() == before);
}

TEST_CASE("a scope needs its adopted context to be current, and makes a headless one current while it lives") {
  const Host host;
  const Context adopted = Context::adopt();
  {
    const Context::Scope outer(context());
    { const Context::Scope inner(context()); }
    CHECK(eglGetCurrentContext() != host.egl.native());
    checkError([&] { const Context::Scope scope(adopted); }, ErrorKind::Device, {"not current"});
  }
  CHECK(eglGetCurrentContext() == host.egl.native());
}
