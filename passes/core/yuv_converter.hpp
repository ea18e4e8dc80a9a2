#pragma once

#include "passes/core/frame.hpp"
#include "passes/core/frame_texture.hpp"

namespace fragsight {

/// Copies pictures from CUDA's memory into GL textures.
class PlaneImporter {
 public:
  virtual ~PlaneImporter() = default;
  /// Adds a texture to each frame's uploads, with one GL-CUDA switch for all. With `colour` false it holds only luma.
  virtual void import(std::span<const Frame> frames, bool colour) = 0;
};

/// Only a build with CUDA has it.
std::unique_ptr<PlaneImporter> makePlaneImporter(const Context& context, int cudaDevice);

/// Turns a video's planes into an RGB or grey texture, on the GPU. Requires a scope.
class YuvConverter {
 public:
  /// `depth` uploads may be under way.
  YuvConverter(const Context& context, Executor executor, bool colour, int depth);

  /// Brings frames that are in CUDA's memory to GL.
  void import(std::span<const Frame> frames);
  /// The frame as a texture, which is valid until the next call.
  Frame convert(const Frame& frame);

 private:
  /// It has its own, so that its textures' names never meet a pipeline's.
  engine::Workspace workspace_;
  bool colour_;
  FrameUploader uploader_;
  engine::Pass pass_;
  std::unique_ptr<PlaneImporter> importer_;
};

}  // namespace fragsight
