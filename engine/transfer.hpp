#pragma once

#include <cstdint>
#include <functional>
#include <opencv2/core/mat.hpp>
#include <span>
#include <vector>

#include "engine/buffer.hpp"
#include "engine/texture.hpp"

namespace fragsight::engine {

/// Fills textures without waiting for the GPU, through a ring of mapped buffers.
class Uploader {
 public:
  /// Waits only if `depth` uploads are still under way.
  Uploader(Device& device, int depth) : device_(&device), ring_(depth) {}

  /// `fill` writes the texels of a plain 2D `target` into the matrix that it is given, which is slow to read.
  void upload(Texture& target, const std::function<void(cv::Mat&)>& fill);
  /// `use` fills a mapped buffer of at least that size, and issues the commands that read it.
  void stage(std::size_t bytes, const std::function<void(const Buffer&)>& use);

 private:
  struct StagingBuffer {
    Buffer buffer;
    Fence copied;
  };
  Device* device_;
  std::vector<StagingBuffer> ring_;
  std::size_t next_ = 0;
};

/// Copies a texture to the host while other work goes on.
class Readback {
 public:
  explicit Readback(Device& device) : device_(&device) {}

  void start(const TextureView& source) { start(source, {{}, source.size}); }
  void start(const TextureView& source, const cv::Rect& region);
  /// Takes the memory for a copy of that size now, so that smaller ones never need more.
  void makeRoom(std::size_t bytes);
  /// Returns whether `finish` would return at once.
  [[nodiscard]] bool ready() const { return copied_.passed(); }
  /// Layers lie one below the other. The matrix is valid until the next `start`.
  cv::Mat finish();

 private:
  Device* device_;
  Buffer buffer_;
  Fence copied_;
  cv::Mat texels_;
};

/// A list that shaders append to (shaders/engine/append.glsl). Entries go straight to host memory, so reading it back
/// costs the same however large its capacity.
class AppendList {
 public:
  struct Entry {
    std::uint32_t key;  ///< Any value but that of `kEnd`.
    std::uint32_t payload;
  };
  static constexpr Entry kEnd{0xFFFFFFFF, 0xFFFFFFFF};
  /// As many as fill the largest storage block that every device has.
  static constexpr std::size_t kMaxEntries = 1 << 24;

  explicit AppendList(Device& device);

  /// Empties the list and makes room. Entries past `capacity` are dropped.
  void open(std::size_t capacity);
  [[nodiscard]] BufferRange counter() const { return counter_.whole(); }
  [[nodiscard]] BufferRange entries() const { return entries_.whole(); }
  /// Ends the appending, and sends the work so far to the GPU.
  void close();
  [[nodiscard]] bool ready() const { return done_.passed(); }
  /// Waits for the entries, which come in no fixed order and stay valid until the next `open`.
  /// Throws if there are `kMaxEntries`, since then some may be missing.
  std::span<const Entry> read();

  static std::span<Entry> upToEnd(std::span<Entry> all);
  static std::span<const Entry> requireWhole(std::span<const Entry> entries);

 private:
  [[nodiscard]] std::span<Entry> written() const;

  Device* device_;
  Buffer counter_;
  Buffer entries_;
  Fence done_;
  bool open_ = false;
};

}  // namespace fragsight::engine
