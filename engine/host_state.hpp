#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace fragsight::engine {

/// Passes use only the first few of each kind of binding point, so that few need saving.
constexpr int kTextureUnits = 16;
constexpr int kImageUnits = 8;
constexpr int kBufferBindings = 8;

/// Sets the GL state that passes and transfers rely on.
void applyEngineState();

/// All of a host program's GL state that the engine changes: saved when made, and put back when destroyed.
class HostState {
 public:
  HostState();
  ~HostState();
  HostState(const HostState&) = delete;
  HostState& operator=(const HostState&) = delete;

 private:
  struct TextureUnit {
    int plain, layered, sampler;
  };
  struct ImageUnit {
    int texture, level, layered, layer, access, format;
  };
  struct BufferBinding {
    int buffer;
    std::int64_t start, size;
  };
  struct DrawBuffer {
    bool blend;
    std::array<unsigned char, 4> mask;
  };

  int program_, vertexArray_, drawFramebuffer_, activeTexture_, clipOrigin_, clipDepth_;
  std::array<int, 2> polygonMode_{};
  std::array<float, 4> viewport_{};
  bool scissor_;
  std::vector<bool> switches_;
  std::vector<int> pixelStore_, buffers_;
  std::vector<DrawBuffer> drawBuffers_;
  std::array<TextureUnit, kTextureUnits> textures_{};
  std::array<ImageUnit, kImageUnits> images_{};
  std::array<std::array<BufferBinding, kBufferBindings>, 2> blocks_{};
};

}  // namespace fragsight::engine
