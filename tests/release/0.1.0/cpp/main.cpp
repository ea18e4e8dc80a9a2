// A program written against fragsight 0.1.0. It runs in that release's folder, and takes a folder to write in.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include <array>
#include <iostream>

#include "check.hpp"

namespace {

std::filesystem::path scratchFolder;

}  // namespace

std::filesystem::path scratch(const std::string& name) { return scratchFolder / name; }

cv::Mat picture(const std::string& name) {
  std::ifstream file("inputs/" + name + ".pgm", std::ios::binary);
  std::string magic;
  cv::Size size;
  int white = 0;
  CHECK(file >> magic >> size.width >> size.height >> white);
  cv::Mat grey(size, CV_8U);
  CHECK(file.ignore().read(grey.ptr<char>(), size.area()));
  return grey;
}

void makeHostContext() {
  const auto queryDevices = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  std::vector<EGLDeviceEXT> devices(32);
  EGLint count = 0;
  CHECK(queryDevices != nullptr && queryDevices(32, devices.data(), &count) == EGL_TRUE);
  devices.resize(count);
  eglBindAPI(EGL_OPENGL_API);
  constexpr std::array kVersion{EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
  for (EGLDeviceEXT device : devices) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
    eglInitialize(display, nullptr, nullptr);
    EGLContext context = eglCreateContext(display, nullptr, nullptr, kVersion.data());
    if (context != nullptr && eglMakeCurrent(display, nullptr, nullptr, context) == EGL_TRUE) return;
  }
  throw std::runtime_error("no device has OpenGL 4.5");
}

unsigned upload(const cv::Mat& image) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  const bool grey = image.channels() == 1;
  glTexImage2D(GL_TEXTURE_2D, 0, grey ? GL_R8 : GL_RGBA8, image.cols, image.rows, 0, grey ? GL_RED : GL_BGRA,
               GL_UNSIGNED_BYTE, image.data);
  CHECK(glGetError() == GL_NO_ERROR);
  return texture;
}

int main(int argc, char** argv) try {
  CHECK(argc == 2);
  scratchFolder = std::filesystem::path(argv[1]) / "written";
  std::filesystem::remove_all(scratchFolder);
  std::filesystem::create_directories(scratchFolder);
  int status = 0;
  // The first leaves the host's context current for the others.
  for (const auto check : {checkContext, checkHogModel, checkDetector, checkFaces, checkLimbs, checkTracker,
                           checkScenes, checkConvolver, checkCodebook, checkShaders}) {
    try {
      check();
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
      status = 1;
    }
  }
  return status;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
