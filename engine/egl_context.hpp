#pragma once

#include <optional>

namespace fragsight::engine {

/// Whatever EGL context a thread has current, if any.
struct EglBinding {
  void* display = nullptr;
  void* draw = nullptr;
  void* read = nullptr;
  void* context = nullptr;

  static EglBinding current();
  void restore() const noexcept;
};

/// This thread's EGL or GLX context, or null.
void* currentNativeContext();

/// CUDA's number for the GPU of this thread's EGL context, if CUDA sees it.
std::optional<int> cudaDeviceOfEglContext();

/// The number of EGL devices. Throws if there is none.
int eglDeviceCount();

/// An OpenGL 4.5 core context with no surface, on one EGL device.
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
