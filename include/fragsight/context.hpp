#pragma once

#include <cstddef>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

#include <fragsight/error.hpp>
#include <fragsight/texture_view.hpp>

namespace fragsight {

namespace engine {
class Device;
}

/// How passes are run. It changes the time, and the answer only by rounding.
enum class Executor {
  Auto,      ///< Compute on a GPU, fragment in software.
  Fragment,  ///< Fragment shaders drawn into framebuffers.
  Compute,   ///< Compute shaders, and fused kernels where a stage has one.
};

/// Whether the stages that have CUDA kernels use them, or their portable twins.
enum class Cuda {
  Auto,  ///< Where `Context::cuda` finds no problem.
  On,    ///< An error where it does.
  Off,
};

struct CudaInfo {
  bool built = false;  ///< Whether this build has the kernels.
  int index = -1;      ///< As CUDA numbers the context's GPU.
  std::string name{};
  std::string problem{};  ///< Why CUDA cannot be used, and the cure. Empty if it can.
};

struct PassTime {
  std::string name;
  double milliseconds = 0;
};

struct DeviceInfo {
  int index = -1;  ///< What `Context::headless` takes; -1 for an adopted context.
  std::string name;
  std::string vendor;
  std::string version;
  bool software = false;
  std::string problem;  ///< Why the device cannot be used. Empty if it can.
};

struct DeviceLimits {
  int textureSize = 0;
  int textureLayers = 0;
  int drawBuffers = 0;
  int uniformBlockBytes = 0;
  int sharedMemoryBytes = 0;
  int workGroupSize = 0;
};

/// Every EGL device, usable or not. Throws if there is no EGL driver.
std::vector<DeviceInfo> listDevices();

/// An OpenGL 4.5 context. Copies share it, and so does every pipeline made from it.
/// A context and its pipelines serve one thread at a time.
class Context {
 public:
  /// Needs no display. With no `device`, takes the first usable GPU, or failing that the software renderer.
  /// Each call into fragsight makes it current, and afterwards puts back any other EGL context that was.
  static Context headless(std::optional<int> device = std::nullopt);

  /// Uses the EGL or GLX context that is current on this thread. It must be current for every call, and when
  /// pipelines are destroyed. Each call leaves the GL state as it found it, and clears pending GL errors.
  static Context adopt();

  [[nodiscard]] const DeviceInfo& info() const;
  [[nodiscard]] const DeviceLimits& limits() const;
  /// Whether CUDA can work on this context's GPU.
  [[nodiscard]] CudaInfo cuda() const;

  /// The largest image that this context's pipelines send to the device: 200 megapixels at first, and at most 800.
  /// Past 200 it takes a device whose textures have 32,768 texels a side.
  void setMaxMegapixels(double megapixels) const;

  /// The size of all textures and buffers that fragsight holds in this context.
  [[nodiscard]] std::size_t allocatedBytes() const;

  /// Describes the host program's GL_TEXTURE_2D, to hand to a pipeline. Throws unless its format is a `Format`.
  [[nodiscard]] TextureView wrap(unsigned texture) const;

  /// Waits for the texture and copies it: a matrix channel for each component, layers one below the other.
  /// Unsigned 32-bit texels keep their bits in CV_32S.
  [[nodiscard]] cv::Mat read(const TextureView& texture) const;

  /// A headless context stays with the thread that last used it. Call this there before another thread takes over.
  void release() const;

 private:
  friend engine::Device& deviceOf(const Context& context);
  explicit Context(std::shared_ptr<engine::Device> device);
  std::shared_ptr<engine::Device> device_;
};

}  // namespace fragsight
