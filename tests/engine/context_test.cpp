#define EGL_NO_X11
#include <EGL/egl.h>
#include <GL/glew.h>

#include <opencv2/imgproc.hpp>
#include <thread>

#include <fragsight/detector.hpp>

#include "engine/device.hpp"
#include "tests/support/support.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

/// Stands for a program with a GL context of its own.
struct Host {
  Host() { egl.makeCurrent(); }
  engine::EglContext egl{context().info().index};
};

/// Asks GL about every name, so it does not depend on the engine's own accounts.
int liveObjects() {
  int count = 0;
  for (GLuint name = 1; name < 2000; ++name) {
    for (const auto isLive :
         {glIsTexture, glIsBuffer, glIsFramebuffer, glIsProgram, glIsShader, glIsQuery, glIsSampler, glIsVertexArray}) {
      count += isLive(name);
    }
  }
  return count;
}

GLuint makeTexture(const cv::Mat& pixels, GLenum internalFormat, GLenum format) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(internalFormat), pixels.cols, pixels.rows, 0, format,
               GL_UNSIGNED_BYTE, pixels.data);
  return texture;
}

void disturbState() {
  for (const GLenum capability :
       {GL_BLEND, GL_SCISSOR_TEST, GL_CULL_FACE, GL_RASTERIZER_DISCARD, GL_DEPTH_TEST, GL_STENCIL_TEST}) {
    glEnable(capability);
  }
  glBlendFunc(GL_ZERO, GL_ZERO);
  glScissor(0, 0, 1, 1);
  glCullFace(GL_FRONT_AND_BACK);
  glDepthFunc(GL_NEVER);
  glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
  glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
  glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
  glViewport(3, 4, 5, 6);
  makeTexture(picture({8, 8}, 1), GL_R8, GL_RED);
  glActiveTexture(GL_TEXTURE3);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 999);
  glPixelStorei(GL_PACK_SKIP_ROWS, 2);
  GLuint buffer = 0;
  glCreateBuffers(1, &buffer);
  glNamedBufferStorage(buffer, 1024, nullptr, 0);
  glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, buffer, 256, 64);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
  glBindBuffer(GL_QUERY_BUFFER, buffer);
}

std::vector<GLint> stateNow() {
  std::vector<GLint> state;
  const auto room = [&state] { return &*state.insert(state.end(), 4, 0); };
  for (const GLenum name :
       {GL_BLEND, GL_SCISSOR_TEST, GL_CULL_FACE, GL_RASTERIZER_DISCARD, GL_DITHER, GL_COLOR_WRITEMASK, GL_POLYGON_MODE,
        GL_CLIP_ORIGIN, GL_VIEWPORT, GL_ACTIVE_TEXTURE, GL_UNPACK_ROW_LENGTH, GL_UNPACK_ALIGNMENT, GL_PACK_SKIP_ROWS,
        GL_PIXEL_UNPACK_BUFFER_BINDING, GL_CURRENT_PROGRAM, GL_VERTEX_ARRAY_BINDING, GL_DRAW_FRAMEBUFFER_BINDING,
        GL_SHADER_STORAGE_BUFFER_BINDING, GL_QUERY_BUFFER_BINDING}) {
    glGetIntegerv(name, room());
  }
  for (const GLenum name : {GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_2D_ARRAY, GL_SAMPLER_BINDING,
                            GL_IMAGE_BINDING_NAME, GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START}) {
    for (int index = 0; index < 4; ++index) glGetIntegeri_v(name, index, room());
  }
  return state;
}

std::vector<Detection> detectHeadless(const cv::Mat& image, Executor executor = Executor::Auto) {
  auto found = Detector(context(), smallModel(), {.executor = executor}).detect(image);
  REQUIRE(!found.empty());
  return found;
}

}  // namespace

TEST_CASE("the first usable GPU is chosen, and software only without one") {
  const std::vector<DeviceInfo> devices = listDevices();
  const auto gpu =
      std::ranges::find_if(devices, [](const DeviceInfo& info) { return info.problem.empty() && !info.software; });
  const DeviceInfo& chosen = context().info();
  CHECK(chosen.software == (gpu == devices.end()));
  CHECK(chosen.name == (gpu == devices.end() ? devices.at(chosen.index) : *gpu).name);
  CHECK(chosen.software == chosen.name.starts_with("llvmpipe"));
  CHECK(context().limits().textureSize >= 16384);
  checkError([] { Context::headless(99); }, ErrorKind::Device, {"no device 99", "fragsight info"});
  checkError([] { Context::headless(-1); }, ErrorKind::Device, {"no device -1"});
}

TEST_CASE("an adopted context gives the same results whatever its state, and gets that state back") {
  const cv::Mat image = picture({123, 95}, 3);
  for (const Executor executor : kExecutors) {
    const auto expected = detectHeadless(image, executor);
    const Host host;
    disturbState();
    const std::vector<GLint> before = stateNow();
    const Context adopted = Context::adopt();
    Detector detector(adopted, smallModel(), {.executor = executor, .timePasses = true});
    CHECK(detector.detect(image) == expected);
    CHECK(adopted.read(detector.texture("frame")).at<cv::Vec4b>(94, 122)[0] == image.at<cv::Vec3b>(94, 122)[2]);
    CHECK(stateNow() == before);
    CHECK(glGetError() == GL_NO_ERROR);
  }
}

TEST_CASE("a compatibility profile's alpha test and stipple lose no fragments") {
  const cv::Mat image = picture({123, 95}, 3);
  const auto expected = detectHeadless(image, Executor::Fragment);
  const Host host;
  EGLDisplay display = eglGetCurrentDisplay();
  eglBindAPI(EGL_OPENGL_API);
  EGLContext legacy = eglCreateContext(display, nullptr, EGL_NO_CONTEXT, nullptr);
  REQUIRE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, legacy) == EGL_TRUE);
  glAlphaFunc(GL_NEVER, 0);
  glPolygonStipple(std::array<GLubyte, 128>().data());
  for (const GLenum capability : {GL_ALPHA_TEST, GL_POLYGON_STIPPLE}) glEnable(capability);
  CHECK(Detector(Context::adopt(), smallModel(), {.executor = Executor::Fragment}).detect(image) == expected);
  for (const GLenum capability : {GL_ALPHA_TEST, GL_POLYGON_STIPPLE}) CHECK(glIsEnabled(capability) == GL_TRUE);
  CHECK(glGetError() == GL_NO_ERROR);
  host.egl.makeCurrent();
  eglDestroyContext(display, legacy);
}

TEST_CASE("a host may copy a pipeline's texture at once, and leave it bound while a larger frame replaces it") {
  const Host host;
  Detector detector(Context::adopt(), smallModel(), {.executor = Executor::Compute});
  detector.detect(picture({70, 70}, 3));
  const TextureView features = detector.texture("features");
  cv::Vec4i texel;
  glGetTextureSubImage(features.id, 0, 0, 0, 0, 1, 1, 1, GL_RGBA_INTEGER, GL_UNSIGNED_INT, sizeof(texel), texel.val);
  glBindTextureUnit(0, features.id);
  glBindTextureUnit(1, detector.texture("frame").id);
  detector.detect(picture({200, 200}, 3));
  CHECK(glGetError() == GL_NO_ERROR);
}

TEST_CASE("a host's texture gives what the same matrix gives") {
  const cv::Mat colour = picture({124, 95}, 3);
  const cv::Mat grey = picture({124, 95}, 1);
  const auto inColour = detectHeadless(colour);
  const auto inGrey = detectHeadless(grey);
  const Host host;
  const Context adopted = Context::adopt();
  Detector detector(adopted, smallModel());
  for (const GLenum format : {GL_RGB, GL_RGB8, GL_RGBA8, GL_RGBA32F}) {
    CHECK(detector.detect(adopted.wrap(makeTexture(colour, format, GL_BGR))) == inColour);
  }
  cv::Mat upsideDown;
  cv::flip(grey, upsideDown, 0);
  TextureView view = adopted.wrap(makeTexture(upsideDown, GL_R8, GL_RED));
  view.bottomUp = true;
  CHECK(detector.detect(view) == inGrey);

  view.size.width += 1;
  checkError([&] { detector.detect(view); }, ErrorKind::Argument, {"does not match"});
  glTextureParameteri(view.id, GL_TEXTURE_BASE_LEVEL, 1);
  checkError([&] { (void)adopted.wrap(view.id); }, ErrorKind::Argument, {"GL_TEXTURE_BASE_LEVEL"});
  checkError([&] { (void)adopted.wrap(4321); }, ErrorKind::Argument, {"not a texture"});
  checkError([&] { (void)adopted.wrap(makeTexture(colour, GL_SRGB8, GL_BGR)); }, ErrorKind::Argument, {"GL_RGBA8"});
  checkError([&] { detector.detect(detector.texture("features")); }, ErrorKind::Argument, {"not a picture"});
}

TEST_CASE("an adopted context must be current") {
  const Host host;
  Detector detector(Context::adopt(), smallModel());
  host.egl.release();
  checkError([] { Context::adopt(); }, ErrorKind::Device, {"no GL context", "headless"});
  checkError([&] { detector.detect(picture({64, 64}, 1)); }, ErrorKind::Device, {"not current"});
}

TEST_CASE("no GL object outlives its owner") {
  const Host host;
  const int before = liveObjects();
  for (const Executor executor : kExecutors) {
    const Context adopted = Context::adopt();
    {
      Detector detector(adopted, smallModel(), {.executor = executor, .timePasses = true});
      for (const int side : {60, 150, 90}) detector.detect(picture({side, side}, 1));
      detector.submit(picture({70, 70}, 3));
      CHECK(liveObjects() > before + 20);
      CHECK(adopted.allocatedBytes() > 0);
    }
    CHECK(adopted.allocatedBytes() == 0);
  }
  CHECK(liveObjects() == before);
}

TEST_CASE("a headless context leaves the host's context current and its objects alone") {
  const cv::Mat image = picture({90, 70}, 1);
  const auto expected = detectHeadless(image);
  const Host host;
  for (int i = 0; i < 30; ++i) makeTexture(picture({4, 4}, 1), GL_R8, GL_RED);
  const Context own = Context::headless();
  CHECK(Detector(own, smallModel()).detect(image) == expected);
  CHECK(engine::currentNativeContext() == host.egl.native());
  CHECK(liveObjects() == 30);

  const engine::Device::Scope scope(deviceOf(own));
  glUseProgram(0);            // A deleted program lingers while it is in use.
  CHECK(liveObjects() == 2);  // The device's own vertex array and sampler.
}

TEST_CASE("a context moves to another thread once it is released") {
  const cv::Mat image = picture({90, 70}, 1);
  const auto expected = detectHeadless(image);
  Detector detector(context(), smallModel());
  std::thread([&] {
    checkError([&] { detector.detect(image); }, ErrorKind::Device, {"another thread", "release"});
  }).join();
  context().release();
  std::thread([&] {
    CHECK(detector.detect(image) == expected);
    context().release();
  }).join();
  CHECK(detector.detect(image) == expected);
}

TEST_CASE("a host may read a pipeline's first texture just before the next frame") {
  const Host host;
  Detector detector(Context::adopt(), smallModel(), {.executor = Executor::Compute});
  const cv::Mat image = picture({70, 70}, 3);
  const auto expected = detector.detect(image);
  cv::Vec4b texel;
  glGetTextureSubImage(detector.texture("frame").id, 0, 0, 0, 0, 1, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, 4, texel.val);
  CHECK(detector.detect(image) == expected);
}
