#include "engine/egl_context.hpp"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "engine/fail.hpp"

// Declared here because <GL/glx.h> brings all of Xlib's macros.
extern "C" void* glXGetCurrentContext();

namespace fragsight::engine {
namespace {

std::vector<EGLDeviceEXT> eglDevices() {
  const auto query = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
  EGLint count = 0;
  if (query == nullptr || query(0, nullptr, &count) != EGL_TRUE || count == 0) {
    fail(ErrorKind::Device,
         "no EGL driver was found; install your GPU's driver (in an NVIDIA container, set "
         "NVIDIA_DRIVER_CAPABILITIES=all), or libegl-mesa0 and libgl1-mesa-dri to render in software");
  }
  std::vector<EGLDeviceEXT> devices(count);
  query(count, devices.data(), &count);
  devices.resize(count);
  return devices;
}

bool isNvidia(EGLDeviceEXT device) {
  const auto query = reinterpret_cast<PFNEGLQUERYDEVICESTRINGEXTPROC>(eglGetProcAddress("eglQueryDeviceStringEXT"));
  const auto says = [&](EGLint name, std::string_view word) {
    const char* text = query == nullptr ? nullptr : query(device, name);
    return text != nullptr && std::string_view(text).find(word) != std::string_view::npos;
  };
  return says(EGL_EXTENSIONS, "EGL_NV_device_cuda") ||
         (says(EGL_EXTENSIONS, "EGL_EXT_device_query_name") && says(EGL_VENDOR, "NVIDIA Corporation"));
}

/// The driver asks CUDA, so the number follows CUDA_VISIBLE_DEVICES, whether that holds numbers or UUIDs.
std::optional<int> cudaDeviceOf(EGLDeviceEXT device) {
  const auto query = reinterpret_cast<PFNEGLQUERYDEVICEATTRIBEXTPROC>(eglGetProcAddress("eglQueryDeviceAttribEXT"));
  EGLAttrib index = -1;
  if (query == nullptr || query(device, EGL_CUDA_DEVICE_NV, &index) == EGL_FALSE || index < 0) return std::nullopt;
  return static_cast<int>(index);
}

EGLContext createContext(EGLDisplay display, EGLConfig config) {
  std::vector<EGLint> wanted{EGL_CONTEXT_MAJOR_VERSION,
                             4,
                             EGL_CONTEXT_MINOR_VERSION,
                             5,
                             EGL_CONTEXT_OPENGL_PROFILE_MASK,
                             EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                             EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                             EGL_LOSE_CONTEXT_ON_RESET,
                             EGL_NONE};
  if (EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, wanted.data())) return context;
  wanted.erase(wanted.end() - 3, wanted.end() - 1);  // A driver that cannot tell of resets refuses the request.
  return eglCreateContext(display, config, EGL_NO_CONTEXT, wanted.data());
}

}  // namespace

EglBinding EglBinding::current() {
  return {eglGetCurrentDisplay(), eglGetCurrentSurface(EGL_DRAW), eglGetCurrentSurface(EGL_READ),
          eglGetCurrentContext()};
}

void EglBinding::restore() const noexcept {
  if (context != nullptr) eglMakeCurrent(display, draw, read, context);
}

void* currentNativeContext() {
  void* context = eglGetCurrentContext();
  return context != nullptr ? context : glXGetCurrentContext();
}

std::optional<int> cudaDeviceOfEglContext() {
  const auto ofDisplay =
      reinterpret_cast<PFNEGLQUERYDISPLAYATTRIBEXTPROC>(eglGetProcAddress("eglQueryDisplayAttribEXT"));
  EGLAttrib device = 0;
  if (ofDisplay == nullptr || ofDisplay(eglGetCurrentDisplay(), EGL_DEVICE_EXT, &device) == EGL_FALSE)
    return std::nullopt;
  return cudaDeviceOf(std::bit_cast<EGLDeviceEXT>(device));
}

std::vector<EglDevice> describeEglDevices() {
  // Asking starts CUDA, which takes a while, so the driver is asked only if the user has made a choice.
  const bool chosen = std::getenv("CUDA_VISIBLE_DEVICES") != nullptr;
  std::vector<EglDevice> described;
  for (EGLDeviceEXT device : eglDevices()) {
    EglDevice& description = described.emplace_back();
    if (!chosen || !isNvidia(device)) continue;
    description.place = cudaDeviceOf(device);
    description.hidden = !description.place;
  }
  return described;
}

std::vector<int> inOrderOfChoice(std::span<const EglDevice> devices) {
  std::vector<int> order;
  for (int index = 0; index < std::ssize(devices); ++index) {
    if (!devices[index].hidden) order.push_back(index);
  }
  std::ranges::stable_sort(order, {}, [&](int index) { return devices[index].place.value_or(INT_MAX); });
  return order;
}

EglContext::EglContext(int device) {
  const auto devices = eglDevices();
  if (device < 0 || device >= std::ssize(devices)) {
    fail(ErrorKind::Device, "there is no device {}; choose from 0 to {}, as `fragsight info` lists them", device,
         devices.size() - 1);
  }
  // Never terminated: every context on the device, the host program's too, shares this one display.
  display_ = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[device], nullptr);
  if (display_ == EGL_NO_DISPLAY || eglInitialize(display_, nullptr, nullptr) != EGL_TRUE) {
    fail(ErrorKind::Device,
         "device {} did not start (EGL error {:#x}); check that its driver is installed (libgl1-mesa-dri for Mesa) "
         "and that you may open /dev/dri or /dev/nvidia*",
         device, eglGetError());
  }
  const std::array<EGLint, 5> wanted{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
  const EGLenum hostApi = eglQueryAPI();
  EGLConfig config = nullptr;
  EGLint configs = 0;
  if (eglBindAPI(EGL_OPENGL_API) == EGL_TRUE &&
      eglChooseConfig(display_, wanted.data(), &config, 1, &configs) == EGL_TRUE && configs > 0) {
    context_ = createContext(display_, config);
  }
  eglBindAPI(hostApi);
  if (context_ == EGL_NO_CONTEXT) {
    fail(ErrorKind::Device, "device {} is too old: it has no OpenGL 4.5 core; update its driver or choose another",
         device);
  }
}

EglContext::~EglContext() {
  release();
  eglDestroyContext(display_, context_);
}

void EglContext::makeCurrent() const {
  if (glXGetCurrentContext() != nullptr) {
    fail(ErrorKind::Device,
         "this thread has a GLX context current; make none current for the call, or use Context::adopt() or another "
         "thread");
  }
  if (eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_TRUE) return;
  const EGLint error = eglGetError();
  if (error == EGL_BAD_ACCESS) {
    fail(ErrorKind::Device, "the context is held by another thread; end any Scope there, and call Context::release()");
  }
  fail(ErrorKind::Device, "the context could not be made current (EGL error {:#x}); make a new one", error);
}

void EglContext::release() const noexcept {
  if (eglGetCurrentContext() == context_) eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

}  // namespace fragsight::engine
