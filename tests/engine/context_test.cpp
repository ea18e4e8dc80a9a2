#include <cstdlib>
#include <opencv2/imgproc.hpp>
#include <thread>

#include <fragsight/detector.hpp>

#include "engine/device.hpp"
#include "engine/texture.hpp"
#include "tests/engine/host.hpp"

using namespace fragsight;
using namespace fragsight::test;

namespace {

std::vector<Detection> detectHeadless(const cv::Mat& image, Executor executor = Executor::Auto) {
  auto found = Detector(context(), smallModel(), {.executor = executor}).detect(image);
  REQUIRE(!found.empty());
  return found;
}

/// Sets or unsets DISPLAY while it lives, and starts with no context current. Nothing connects to the display.
class DisplayVariable {
 public:
  explicit DisplayVariable(const char* display) {
    if (const char* before = std::getenv("DISPLAY")) before_ = before;
    set(display);
    context().release();
  }
  ~DisplayVariable() { set(before_ ? before_->c_str() : nullptr); }
  DisplayVariable(const DisplayVariable&) = delete;
  DisplayVariable& operator=(const DisplayVariable&) = delete;

 private:
  static void set(const char* display) {
    if (display == nullptr) {
      unsetenv("DISPLAY");
    } else {
      setenv("DISPLAY", display, 1);
    }
  }

  std::optional<std::string> before_;
};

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
  checkError([&] { (void)adopted.wrap(makeTexture(colour, GL_RGB10_A2, GL_BGR)); }, ErrorKind::Argument, {"GL_RGBA8"});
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
  {
    const Context::Scope scope(context());
    std::thread([&] {
      checkError([&] { detector.detect(image); }, ErrorKind::Device, {"another thread", "Scope"});
    }).join();
  }
  context().release();
  std::thread([&] {
    CHECK(detector.detect(image) == expected);
    context().release();
  }).join();
  CHECK(detector.detect(image) == expected);
}

// With an EGL context current, glXMakeCurrent ends the host program with BadAccess.
TEST_CASE("with a display, no context stays current after a call, unless the thread's owner asks for that") {
  const DisplayVariable display(":0");
  const auto isClear = [] { return engine::currentNativeContext() == nullptr; };
  const Context own = Context::headless();
  CHECK(isClear());
  listDevices();
  CHECK(isClear());
  {
    Detector detector(own, smallModel());
    detector.submit(picture({900, 700}, 1));
    CHECK(isClear());
    checkError([&] { (void)detector.texture("none"); }, ErrorKind::Argument, {"none"});
    CHECK(isClear());
  }
  CHECK(isClear());
  std::thread([&] {
    engine::Device::keepCurrentOnThisThread();
    (void)own.cuda();
    CHECK(!isClear());
    own.release();
  }).join();
}

TEST_CASE("a program makes GL calls on a headless context, and needs a scope for that only with a display") {
  const cv::Mat image = picture({124, 95}, 1);
  const auto expected = detectHeadless(image);
  for (const bool hasDisplay : {false, true}) {
    const DisplayVariable display(hasDisplay ? ":0" : nullptr);
    const Context own = Context::headless();
    std::optional<Context::Scope> scope;
    if (hasDisplay) scope.emplace(own);
    Detector detector(own, smallModel());
    CHECK(detector.detect(own.wrap(makeTexture(image, GL_R8, GL_RED))) == expected);
  }
}

TEST_CASE("a large texture is deleted with its owner, though the context is not current") {
  const DisplayVariable display(":0");
  const Context own = Context::headless();
  std::optional<engine::Texture> texture;
  engine::EglBinding binding;
  {
    const Context::Scope scope(own);
    texture.emplace(deviceOf(own), engine::TextureShape{Format::RGBA8, {600, 600}});
    binding = engine::EglBinding::current();
  }
  const GLuint name = texture->view().id;
  texture.reset();
  binding.restore();  // A scope would delete what was left.
  CHECK(glIsTexture(name) == GL_FALSE);
  own.release();
}

TEST_CASE("after a reset of the GPU, results are refused for good") {
  const Context own = Context::headless();
  Detector detector(own, smallModel());
  const cv::Mat image = picture({90, 70}, 1);
  REQUIRE(!detector.detect(image).empty());
  {
    const Context::Scope scope(own);
    GLint strategy = 0;
    glGetIntegerv(GL_RESET_NOTIFICATION_STRATEGY, &strategy);
    CHECK(strategy == GL_LOSE_CONTEXT_ON_RESET);
  }
  // As Mesa's Intel driver does, this one signals the fence and raises no error.
  const auto driver = std::exchange(glGetGraphicsResetStatus, []() -> GLenum { return GL_INNOCENT_CONTEXT_RESET; });
  checkError([&] { detector.detect(image); }, ErrorKind::Device, {"GPU was reset"});
  glGetGraphicsResetStatus = driver;
  checkError([&] { Detector(own, smallModel()).detect(image); }, ErrorKind::Device, {"GPU was reset"});
}

TEST_CASE("the GPUs that CUDA_VISIBLE_DEVICES names come first, in its order, and the others not at all") {
  const std::vector<engine::EglDevice> devices{{}, {.hidden = true}, {.place = 1}, {.place = 0}, {}};
  CHECK(engine::inOrderOfChoice(devices) == std::vector{3, 2, 0, 4});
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
