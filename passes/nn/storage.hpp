#pragma once

#include "engine/program.hpp"
#include "engine/transfer.hpp"

namespace fragsight::nn {

/// The device's memory for a tensor or a table: a buffer for kernels, and otherwise a texture.
class Storage {
 public:
  Storage(engine::Device& device, bool isBuffer, engine::Buffer::Kind kind = engine::Buffer::Kind::Private)
      : device_(&device), isBuffer_(isBuffer), kind_(kind), texture_(device), readback_(device) {}

  /// Makes room. The contents are then undefined.
  void reshape(int items, int planes);
  /// Fills one plane. A private buffer is made anew, and requires whole texels.
  void assign(std::span<const std::byte> words);

  [[nodiscard]] engine::Argument::Value argument() const;
  [[nodiscard]] engine::Texture& texture() { return texture_; }

  /// Starts to copy a texture of one plane to the host. A mapped buffer is there already.
  void startReading();
  /// The first floats. Requires that the device has finished.
  std::vector<float> read(std::size_t count);

 private:
  engine::Device* device_;
  bool isBuffer_;
  engine::Buffer::Kind kind_;
  int items_ = 0;
  std::size_t bytes_ = 0;
  engine::Buffer buffer_;
  engine::Texture texture_;
  engine::Readback readback_;
};

}  // namespace fragsight::nn
