// A renderer with a GL context of its own hands fragsight a texture, and goes on drawing: own_context PICTURE.pgm
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include <array>
#include <iostream>

#include <fragsight/detector.hpp>

#include "read_picture.hpp"

namespace {

void require(bool condition, const char* expectation) {
  if (!condition) throw std::runtime_error(std::string("expected ") + expectation);
}

/// Your program would open a window here.
void makeContext() {
  const auto queryDevices = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  std::vector<EGLDeviceEXT> devices(16);
  EGLint count = 0;
  require(queryDevices != nullptr && queryDevices(16, devices.data(), &count) == EGL_TRUE, "an EGL driver");
  devices.resize(count);
  eglBindAPI(EGL_OPENGL_API);
  constexpr std::array kVersion{EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
  for (EGLDeviceEXT device : devices) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    eglInitialize(display, nullptr, nullptr);
    EGLContext context = eglCreateContext(display, nullptr, nullptr, kVersion.data());
    if (context != nullptr && eglMakeCurrent(display, nullptr, nullptr, context) == EGL_TRUE) return;
  }
  require(false, "a device with OpenGL 4.5");
}

/// Draws the picture into a new texture, bottom row first, and leaves GL in the middle of a frame.
GLuint render(const cv::Mat& picture) {
  cv::Mat flipped;
  cv::flip(picture, flipped, 0);
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glActiveTexture(GL_TEXTURE1);
  glBindTexture(GL_TEXTURE_2D, texture);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, picture.cols);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, picture.cols, picture.rows, 0, GL_RED, GL_UNSIGNED_BYTE, flipped.data);

  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0);
  glViewport(1, 2, 30, 40);
  glScissor(0, 0, 1, 1);
  for (const GLenum capability : {GL_BLEND, GL_SCISSOR_TEST, GL_CULL_FACE, GL_DEPTH_TEST}) glEnable(capability);
  return texture;
}

std::vector<GLint> state() {
  std::vector<GLint> values;
  for (const GLenum name :
       {GL_BLEND, GL_SCISSOR_TEST, GL_CULL_FACE, GL_DEPTH_TEST, GL_DITHER, GL_VIEWPORT, GL_SCISSOR_BOX,
        GL_ACTIVE_TEXTURE, GL_TEXTURE_BINDING_2D, GL_SAMPLER_BINDING, GL_UNPACK_ROW_LENGTH, GL_PACK_ALIGNMENT,
        GL_CURRENT_PROGRAM, GL_VERTEX_ARRAY_BINDING, GL_DRAW_FRAMEBUFFER_BINDING, GL_READ_FRAMEBUFFER_BINDING,
        GL_PIXEL_UNPACK_BUFFER_BINDING, GL_UNIFORM_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_BINDING}) {
    glGetIntegerv(name, &*values.insert(values.end(), 4, 0));
  }
  return values;
}

}  // namespace

int main(int argc, char** argv) try {
  require(argc == 2, "one argument, a PGM picture");
  const cv::Mat picture = readPicture(argv[1]);
  makeContext();
  const GLuint texture = render(picture);
  const std::vector<GLint> before = state();

  const auto context = fragsight::Context::adopt();
  fragsight::TextureView scene = context.wrap(texture);
  scene.bottomUp = true;
  for (const auto executor : {fragsight::Executor::Fragment, fragsight::Executor::Compute}) {
    fragsight::Detector detector(context, fragsight::HogModel::people(), {.executor = executor});
    const auto people = detector.detect(scene);
    require(state() == before && glGetError() == GL_NO_ERROR, "the GL state to be as it was");
    require(people == detector.detect(picture), "the texture and the matrix to give the same boxes");
    std::cout << "people: " << people.size() << '\n';
  }
  require(state() == before, "the GL state to outlast the detectors");

  // The renderer's framebuffer and its scissor of one pixel are still in force.
  glClearColor(1, 1, 1, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  cv::Mat expected;
  cv::flip(picture, expected, 0);
  expected.at<uchar>(0, 0) = 255;
  require(cv::norm(context.read(context.wrap(texture)), expected) == 0, "the next draw to touch one pixel");
  std::cout << "the GL state is as it was\n";
} catch (const std::exception& error) {
  std::cerr << "own_context: " << error.what() << '\n';
  return 1;
}
