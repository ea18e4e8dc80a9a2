#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string_view>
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
    EglBinding previous_;
    std::optional<HostState> hostState_;
    Device& device_;
  };

  /// A headless context on that EGL device, or with no index the host's current context.
  explicit Device(std::optional<int> eglIndex);

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] const DeviceLimits& limits() const { return limits_; }
  [[nodiscard]] std::size_t allocatedBytes() const { return allocatedBytes_; }
  /// Memory free on the GPU as its driver counts it, where the driver tells.
  [[nodiscard]] std::optional<std::size_t> freeBytes() const;

  /// Throws if the driver says that so much is not free. NVIDIA's accepts any texture, and fails only at its first use.
  void requireRoom(std::size_t bytes, std::string_view action) const;

  [[nodiscard]] double maxPixels() const { return maxPixels_; }
  void setMaxPixels(double pixels) { maxPixels_ = pixels; }

  /// Never `Auto`.
  [[nodiscard]] Executor resolve(Executor wanted) const;
  [[nodiscard]] unsigned emptyVertexArray() const { return vertexArray_.id(); }
  [[nodiscard]] unsigned nearestSampler() const { return sampler_.id(); }

  // GL orders plain draws and transfers among themselves, but not against shaders' stores.
  void beforePlainDraw() { storesMustWait_ = true; }
  /// Before any upload, read-back, copy or clearing of a texture.
  void beforeTransfer();
  void beforeStores();

  void release();

 private:
  friend class Handle;

  void start();
  [[nodiscard]] bool isCurrent() const { return currentNativeContext() == native_; }
  /// At once if the context is current, else when it next is: the same name may mean another object elsewhere.
  void destroy(Handle::Name name, Handle::Deleter deleter);

  std::optional<EglContext> egl_;
  void* native_ = nullptr;
  DeviceInfo info_;
  DeviceLimits limits_;
  double maxPixels_ = kMaxPixels;
  int openScopes_ = 0;
  bool storesMustWait_ = false;
  std::atomic<std::size_t> allocatedBytes_ = 0;
  std::mutex orphansMutex_;
  std::vector<std::pair<Handle::Name, Handle::Deleter>> orphans_;
  Handle vertexArray_;
  Handle sampler_;
};

}  // namespace fragsight::engine

namespace fragsight {

engine::Device& deviceOf(const Context& context);

}  // namespace fragsight
