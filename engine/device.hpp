// The engine runs GLSL over textures, and knows nothing of vision. It is the only layer that calls GL.
//
//   device, egl_context, host_state     a GL context, and the guarding of a host program's state
//   texture, buffer, format, handle     GL objects and their ownership
//   transfer, texel_copy                uploads, read-backs and copies
//   source_lines, shader_source         GLSL text: includes, macros, and the origin of each line
//   compiler, program, uniform_types    compiling, and checking and setting a shader's inputs
//   pass, workspace, pass_timer         passes and kernels, and what those of one pipeline share
//   quad_shader                         whole vertex and fragment shaders, and samplers for them
//   cuda/                               CUDA's resources, and their interoperation with GL
//   public/                             the classes of include/fragsight/, as thin shells over these
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include <fragsight/context.hpp>

#include "engine/egl_context.hpp"
#include "engine/handle.hpp"
#include "engine/host_state.hpp"

namespace fragsight::engine {

/// With its halvings, an image of the first fills a texture of 16,384 a side, and of the second one of 32,768.
constexpr double kMaxPixels = 200e6;
constexpr double kMaxPixelsEver = 800e6;

/// One GL context, ours or the host program's, and what all passes in it share.
class Device {
 public:
  /// Every use of the engine's objects happens inside a scope. Scopes nest.
  class Scope {
   public:
    explicit Scope(Device& device);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    std::optional<EglBinding> previous_;  ///< It is empty if the device's context was current already.
    std::optional<HostState> hostState_;
    Device& device_;
  };

  /// A headless context on that EGL device, or with no index the host's current context.
  explicit Device(std::optional<int> eglIndex);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  /// From now on a headless context stays current on this thread after its scope, even with an X display. Only the
  /// owner of a thread may ask for that, since no GLX context can be made current beside it.
  static void keepCurrentOnThisThread();

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] const DeviceLimits& limits() const { return limits_; }
  [[nodiscard]] std::size_t storageBlockBytes() const { return storageBlockBytes_; }
  /// How many multiprocessors there are. Where the driver does not tell, it is a figure that suits a laptop's GPU.
  [[nodiscard]] int cores() const { return cores_; }
  /// Whether a thread can hold some 250 values, as on NVIDIA's GPUs. On Intel's, more than about 100 spill to memory.
  [[nodiscard]] bool hasManyRegisters() const { return isNvidia(); }
  [[nodiscard]] std::size_t allocatedBytes() const { return allocatedBytes_; }
  /// The size of all texels that have been copied to the host.
  [[nodiscard]] std::size_t bytesReadBack() const { return bytesReadBack_; }
  void countReadBack(std::size_t bytes) { bytesReadBack_ += bytes; }
  /// Memory free on the GPU as its driver counts it, where the driver tells.
  [[nodiscard]] std::optional<std::size_t> freeBytes() const;

  /// Throws if the driver says that so much is not free. NVIDIA's accepts any texture, and fails only at its first use.
  void requireRoom(std::size_t bytes, std::string_view action) const;

  [[nodiscard]] double maxPixels() const { return maxPixels_; }
  void setMaxPixels(double pixels) { maxPixels_ = pixels; }

  /// Returns the executor to use on this device, which is never `Auto`.
  [[nodiscard]] Executor resolve(Executor wanted) const;
  [[nodiscard]] unsigned emptyVertexArray() const { return vertexArray_.id(); }
  [[nodiscard]] unsigned nearestSampler() const { return nearestSampler_.id(); }
  [[nodiscard]] unsigned linearSampler();

  // GL orders plain draws and transfers among themselves, but not against shaders' stores.
  void beforePlainDraw() { storesMustWait_ = true; }
  /// Before any upload, read-back, copy or clearing of a texture.
  void beforeTransfer();
  void beforeStores();
  /// Later passes see all that shaders have stored.
  static void afterStores();
  /// Later kernels see what was stored in buffers.
  static void afterBufferStores();
  /// Has the device start on the work so far.
  static void flush();

  /// Throws if GL has recorded an error. `action` completes "while ...".
  static void checkErrors(std::string_view action);

  /// Throws if the GPU has been reset. A driver may then signal fences for work that it never did.
  void checkForReset();

  void release();

 private:
  friend class Handle;

  void start();
  [[nodiscard]] bool isNvidia() const { return info_.vendor.starts_with("NVIDIA"); }
  [[nodiscard]] bool isCurrent() const { return currentNativeContext() == native_; }
  /// At once if the context is current, else when it next is: the same name may mean another object elsewhere.
  void destroy(Handle::Name name, Handle::Deleter deleter, std::size_t bytes);
  void destroyOrphansNow() noexcept;

  std::optional<EglContext> egl_;
  void* native_ = nullptr;
  DeviceInfo info_;
  DeviceLimits limits_;
  std::size_t storageBlockBytes_ = 0;
  int cores_ = 16;
  double maxPixels_ = kMaxPixels;
  int openScopes_ = 0;
  bool storesMustWait_ = false;
  bool wasReset_ = false;
  std::atomic<std::thread::id> lastUser_;
  std::atomic<std::size_t> allocatedBytes_ = 0;
  std::size_t bytesReadBack_ = 0;
  std::mutex orphansMutex_;
  std::vector<std::pair<Handle::Name, Handle::Deleter>> orphans_;
  Handle vertexArray_;
  Handle nearestSampler_;
  Handle linearSampler_;
};

}  // namespace fragsight::engine

namespace fragsight {

engine::Device& deviceOf(const Context& context);

}  // namespace fragsight
