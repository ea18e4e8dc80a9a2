#include "engine/device.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>

#include "engine/fail.hpp"
#include "engine/gl.hpp"

namespace fragsight::engine {
namespace {

thread_local bool keepsContextsCurrent = false;

/// Programs may count on a headless context staying current, and NVIDIA's driver waits for the GPU to unbind one. But
/// no GLX context can be made current beside ours, so it goes wherever an X window may open.
bool mayStayCurrent() { return keepsContextsCurrent || std::getenv("DISPLAY") == nullptr; }

std::string glText(GLenum name) {
  const GLubyte* text = glGetString(name);
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

bool rendersInSoftware(const std::string& renderer) {
  constexpr std::array kNames{"llvmpipe", "softpipe", "SwiftShader", "Software Rasterizer"};
  return std::ranges::any_of(kNames, [&](const char* name) { return renderer.find(name) != std::string::npos; });
}

void loadFunctions() {
  // Once for the process: libglvnd's entry points serve every context.
  static const GLenum status = [] {
    glewExperimental = GL_TRUE;
    return glewInit();
  }();
  // Under EGL, GLEW misses a GLX display only after it has loaded all of GL.
  if (status != GLEW_OK && status != GLEW_ERROR_NO_GLX_DISPLAY) {
    fail(ErrorKind::Device, "GLEW could not load OpenGL ({}); reinstall the driver and libglvnd",
         reinterpret_cast<const char*>(glewGetErrorString(status)));
  }
}

}  // namespace

Device::Scope::Scope(Device& device) : device_(device) {
  if (!device.isCurrent()) {
    if (!device.egl_) {
      fail(ErrorKind::Device, "the adopted GL context is not current on this thread; make it current before the call");
    }
    previous_ = EglBinding::current();
    device.egl_->makeCurrent();
    device.lastUser_ = std::this_thread::get_id();
  }
  if (device.openScopes_ == 0 && !device.egl_) {
    clearGlErrors();
    hostState_.emplace();
    applyEngineState();
  }
  ++device.openScopes_;
  const std::scoped_lock lock(device.orphansMutex_);
  for (const auto& [name, deleter] : device.orphans_) deleter(name);
  device.orphans_.clear();
}

Device::Scope::~Scope() {
  --device_.openScopes_;
  hostState_.reset();
  if (!previous_) return;
  previous_->restore();
  if (!mayStayCurrent()) device_.egl_->release();
}

void Device::keepCurrentOnThisThread() { keepsContextsCurrent = true; }

Device::Device(std::optional<int> eglIndex) {
  info_.index = eglIndex.value_or(-1);
  if (!eglIndex) {
    native_ = currentNativeContext();
    if (native_ == nullptr) {
      fail(ErrorKind::Device, "there is no GL context to adopt; make one current, or use Context::headless()");
    }
    start();
    return;
  }
  native_ = egl_.emplace(*eglIndex).native();
  const Scope scope(*this);
  start();
  applyEngineState();
}

// GL's objects would go with the context, but CUDA's would not.
Device::~Device() {
  if (egl_ && !orphans_.empty()) destroyOrphansNow();
}

void Device::start() {
  info_.name = glText(GL_RENDERER);
  info_.vendor = glText(GL_VENDOR);
  info_.version = glText(GL_VERSION);
  info_.software = rendersInSoftware(info_.name);
  if (std::pair(glInteger(GL_MAJOR_VERSION), glInteger(GL_MINOR_VERSION)) < std::pair(4, 5)) {
    fail(ErrorKind::Device, "the context is too old ({} on {}); ask for OpenGL 4.5 core, or update the driver",
         info_.version, info_.name);
  }
  loadFunctions();
  clearGlErrors();
  limits_ = {.textureSize = glInteger(GL_MAX_TEXTURE_SIZE),
             .textureLayers = glInteger(GL_MAX_ARRAY_TEXTURE_LAYERS),
             .drawBuffers = glInteger(GL_MAX_DRAW_BUFFERS),
             .uniformBlockBytes = glInteger(GL_MAX_UNIFORM_BLOCK_SIZE),
             .sharedMemoryBytes = glInteger(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE),
             .workGroupSize = glInteger(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS)};
  GLint64 blockBytes = 0;
  glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &blockBytes);
  storageBlockBytes_ = static_cast<std::size_t>(blockBytes);
  if (isNvidia()) {
    cores_ = std::max(glInteger(GL_SM_COUNT_NV), 1);
    clearGlErrors();  // The oldest of NVIDIA's GPUs lack the query.
  }

  GLuint name = 0;
  glCreateVertexArrays(1, &name);
  vertexArray_ = Handle(*this, name, [](Handle::Name array) {
    const auto id = static_cast<GLuint>(array);
    glDeleteVertexArrays(1, &id);
  });
  nearestSampler_ = makeSampler(*this, GL_NEAREST, GL_CLAMP_TO_EDGE);
  checkGl("starting the context");
}

unsigned Device::linearSampler() {
  if (!linearSampler_) linearSampler_ = makeSampler(*this, GL_LINEAR, GL_CLAMP_TO_EDGE);
  return linearSampler_.id();
}

std::optional<std::size_t> Device::freeBytes() const {
  if (info_.software) return std::nullopt;
  const int kilobytes = glInteger(GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX);
  if (glGetError() != GL_NO_ERROR) return std::nullopt;
  return static_cast<std::size_t>(kilobytes) * 1024;
}

void Device::requireRoom(std::size_t bytes, std::string_view action) const {
  constexpr std::size_t kWorthAsking = 64'000'000;
  // Mesa answers for AMD's GPUs too, but leaves out the system memory in which an integrated one does most of its work.
  if (bytes < kWorthAsking || !isNvidia()) return;
  checkGl(action);  // Asking would swallow an earlier error.
  if (bytes > freeBytes().value_or(bytes)) failOutOfMemory(action);
}

Executor Device::resolve(Executor wanted) const {
  if (wanted != Executor::Auto) return wanted;
  // Data-centre GPUs rasterise on a few of their cores, while llvmpipe runs barriers and image stores slowly.
  return info_.software ? Executor::Fragment : Executor::Compute;
}

void Device::beforeTransfer() {
  glMemoryBarrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
  storesMustWait_ = true;
}

void Device::beforeStores() {
  if (storesMustWait_) glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
  storesMustWait_ = false;
}

void Device::afterStores() {
  glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT |
                  GL_FRAMEBUFFER_BARRIER_BIT);
}

void Device::afterBufferStores() { glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT); }

void Device::flush() { glFlush(); }

void Device::checkErrors(std::string_view action) { checkGl(action); }

void Device::checkForReset() {
  // GL reports a reset only while it lasts, but the context is lost for good.
  wasReset_ = wasReset_ || glGetGraphicsResetStatus() != GL_NO_ERROR;
  if (wasReset_) failAfterReset();
}

void Device::release() {
  lastUser_ = std::thread::id();
  if (egl_) egl_->release();
}

void Device::destroy(Handle::Name name, Handle::Deleter deleter, std::size_t bytes) {
  if (isCurrent()) {
    deleter(name);
    return;
  }
  {
    const std::scoped_lock lock(orphansMutex_);
    orphans_.emplace_back(name, deleter);
  }
  // The next call may never come, so much memory is worth binding the context for.
  constexpr std::size_t kWorthBinding = 1'000'000;
  if (bytes >= kWorthBinding && lastUser_ == std::this_thread::get_id()) destroyOrphansNow();
}

void Device::destroyOrphansNow() noexcept {
  try {
    const Scope scope(*this);
  } catch (const Error&) {
    return;  // They wait for the next scope, if this thread has a GLX context current.
  }
}

}  // namespace fragsight::engine
