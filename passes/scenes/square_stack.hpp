#pragma once

#include "engine/pass.hpp"

namespace fragsight {

/// Makes `sceneSquareOf` textures on the GPU, byte for byte, and keeps the squares one below the other.
class SquareStack {
 public:
  SquareStack(engine::Workspace& workspace, int capacity);

  /// Requires a picture that passes `checkTexture`, and room for it.
  void add(const TextureView& picture);
  void clear() { count_ = 0; }

  [[nodiscard]] int count() const { return count_; }
  /// Its id and its size never change after the first `add`.
  [[nodiscard]] const engine::Texture& texture() const { return stack_; }

 private:
  const TextureView& shrink(const TextureView& source, cv::Point axis, engine::Texture& target);
  const TextureView& enlarge(const TextureView& source);

  int capacity_;
  int count_ = 0;
  engine::Pass shrink_;
  engine::Pass enlarge_;
  engine::Texture rows_;
  engine::Texture shrunk_;
  engine::Texture enlarged_;
  engine::Texture taps_;
  cv::Size tapsFor_;
  engine::Texture stack_;
};

}  // namespace fragsight
