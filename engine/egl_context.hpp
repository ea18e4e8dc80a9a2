#pragma once

#include <optional>
#include <span>
#include <vector>

namespace fragsight::engine {

/// Whatever EGL context a thread has current, if any.
struct EglBinding {
  void* display = nullptr;
  void* draw = nullptr;
  void* read = nullptr;
  void* context = nullptr;

  static EglBinding current();
  /// Makes that context current again. It does nothing if there was none.
  void restore() const noexcept;
};

/// What EGL tells of a device before it is opened.
struct EglDevice {
  /// It is an NVIDIA GPU that CUDA_VISIBLE_DEVICES leaves out.
  bool hidden = false;
  /// Its place in CUDA_VISIBLE_DEVICES, if that is set.
  std::optional<int> place{};
};

/// This thread's EGL or GLX context, or null.
void* currentNativeContext();

/// CUDA's number for the GPU of this thread's EGL context, if CUDA sees it.
std::optional<int> cudaDeviceOfEglContext();

/// Every EGL device, by its index. Throws if there is none.
std::vector<EglDevice> describeEglDevices();

/// The indices of the devices that are not hidden. Those that the user named come first, in the user's order.
std::vector<int> inOrderOfChoice(std::span<const EglDevice> devices);

/// An OpenGL 4.5 core context with no surface, on one EGL device. It reports resets of the GPU if the driver can.
class EglContext {
 public:
  explicit EglContext(int device);
  ~EglContext();
  EglContext(const EglContext&) = delete;
  EglContext& operator=(const EglContext&) = delete;

  [[nodiscard]] void* native() const { return context_; }
  void makeCurrent() const;
  void release() const noexcept;

 private:
  void* display_ = nullptr;
  void* context_ = nullptr;
};

}  // namespace fragsight::engine
