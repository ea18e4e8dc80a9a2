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

/// An Executor is a way to run passes. It changes the time, and the answer only by rounding.
enum class Executor {
  Auto,      ///< Passes run as compute shaders on a GPU, and as fragment shaders in software.
  Fragment,  ///< Passes run as fragment shaders that draw into framebuffers.
  Compute,   ///< Passes run as compute shaders, and a stage that has a fused kernel uses it.
};

/// This option says whether the stages that have CUDA kernels use them, or use their portable fallbacks.
enum class Cuda {
  Auto,  ///< CUDA is used if `Context::cuda` finds no problem.
  On,    ///< CUDA is used, and a problem with it is an error.
  Off,   ///< CUDA is never used.
};

/// A CudaInfo tells whether CUDA can work on the GPU of a context.
struct CudaInfo {
  bool built = false;  ///< This flag is true if the library was built with its CUDA kernels.
  int index = -1;      ///< The index is CUDA's number for the context's GPU, or -1 if it has none.
  std::string name{};
  std::string problem{};  ///< The problem says why CUDA cannot be used, and the cure. It is empty if CUDA works.
};

/// A PassTime gives the time that one named pass or stage took.
struct PassTime {
  std::string name;
  double milliseconds = 0;
};

/// A DeviceInfo describes a GPU or a software renderer.
struct DeviceInfo {
  int index = -1;  ///< `Context::headless` takes this index. It is -1 for an adopted context.
  std::string name;
  std::string vendor;
  std::string version;
  bool software = false;
  std::string problem;  ///< The problem says why the device cannot be used. It is empty for a usable device.
};

/// DeviceLimits are the largest sizes that a device's OpenGL driver allows.
struct DeviceLimits {
  int textureSize = 0;
  int textureLayers = 0;
  int drawBuffers = 0;
  int uniformBlockBytes = 0;
  int sharedMemoryBytes = 0;
  int workGroupSize = 0;
};

/// `listDevices` returns every EGL device, usable or not. It throws if there is no EGL driver.
FRAGSIGHT_EXPORT std::vector<DeviceInfo> listDevices();

/// A Context is an OpenGL 4.5 context. Its copies share it, and so does every pipeline, texture and pass made from it.
/// A context and all that is made from it serve one thread at a time.
class FRAGSIGHT_EXPORT Context {
 public:
  /// On an adopted context every call saves the host program's GL state and puts it back. A Scope does so once for all
  /// the calls that are made while it lives. Meanwhile the host must make no GL call of its own, and the context must
  /// stay current. A headless context stays current while a Scope lives, which saves binding it for each call, and lets
  /// the program use its textures with GL calls of its own. The program must undo their changes to the GL state, and
  /// put a glMemoryBarrier before and after them. Scopes nest, and end in the opposite order to that in which they
  /// began.
  class FRAGSIGHT_EXPORT Scope {
   public:
    /// This constructor saves the host program's GL state, or makes a headless context current.
    [[nodiscard]] explicit Scope(const Context& context);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    class Impl;
    std::unique_ptr<Impl> impl_;
  };

  /// `headless` makes a context that needs no display. With no `device`, it takes the first usable GPU that
  /// CUDA_VISIBLE_DEVICES allows, or failing that the software renderer. Each call into fragsight makes the context
  /// current, and afterwards leaves the thread with the EGL context that it had, if any. Otherwise it stays
  /// current, unless DISPLAY is set: then it is unbound, so that the program can open a GLX window.
  static Context headless(std::optional<int> device = std::nullopt);

  /// `adopt` uses the EGL or GLX context that is current on this thread. That context must be current for every call,
  /// and when pipelines, textures and passes are destroyed. Each call leaves the GL state as it found it, and clears
  /// pending GL errors.
  static Context adopt();

  [[nodiscard]] const DeviceInfo& info() const;
  [[nodiscard]] const DeviceLimits& limits() const;
  /// `cuda` tells whether CUDA can work on this context's GPU.
  [[nodiscard]] CudaInfo cuda() const;

  /// `setMaxMegapixels` limits the images that this context's pipelines send to the device. The limit is 200 megapixels
  /// at first, and at most 800. An image past 200 needs a device whose textures have 32,768 texels a side.
  void setMaxMegapixels(double megapixels) const;

  /// `allocatedBytes` returns the size of all textures and buffers that fragsight holds in this context.
  [[nodiscard]] std::size_t allocatedBytes() const;

  /// `wrap` describes the host program's GL_TEXTURE_2D, so that a pipeline or a pass can read it. It throws unless the
  /// texture's format is a `Format`.
  [[nodiscard]] TextureView wrap(unsigned texture) const;

  /// `read` waits for the texture and copies it into a matrix, with a channel for each component and the layers one
  /// below the other. Unsigned 32-bit texels keep their bits in CV_32S, RGBA16F becomes CV_32F, and sRGB stays encoded.
  [[nodiscard]] cv::Mat read(const TextureView& texture) const;

  /// A headless context may stay with the thread that last used it. That thread must call `release` before another
  /// thread takes over.
  void release() const;

 private:
  friend engine::Device& deviceOf(const Context& context);
  explicit Context(std::shared_ptr<engine::Device> device);
  std::shared_ptr<engine::Device> device_;
};

}  // namespace fragsight
