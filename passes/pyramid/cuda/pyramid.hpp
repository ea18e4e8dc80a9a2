#pragma once

#include <array>
#include <opencv2/core/mat.hpp>

#include "engine/cuda/uploader.hpp"
#include "passes/common/atlas.hpp"
#include "passes/core/yuv.hpp"
#include "passes/pyramid/cuda/kernels.hpp"
#include "passes/pyramid/octaves.hpp"

namespace fragsight {

/// The pixels of a grey, anti-aliased `Pyramid` with a replicated border, for images that need not pass through GL.
class CudaPyramid {
 public:
  /// The stream must outlive it.
  CudaPyramid(engine::Device& device, const engine::CudaStream& stream)
      : device_(&device), stream_(&stream), uploader_(device, stream) {}

  /// Requires an image that passes `checkImage`. Returns its grey pixels, which are valid until the next upload.
  cv::Mat upload(const cv::Mat& image);
  /// Takes a picture that is in CUDA's memory, in the place of an upload.
  void takeLuma(const YuvImage& image);
  /// Makes the octaves of the image uploaded last.
  void halve();
  /// One page of those octaves in device memory, for the kernels that are launched before the next is rendered.
  /// Requires tiles whose widths are multiples of 4. The gaps between them stay as they were.
  const std::byte* render(const AtlasPage& page);

 private:
  [[nodiscard]] cuda::TileSource sourceOf(const AtlasTile& tile, int pageWidth) const;

  engine::Device* device_;
  const engine::CudaStream* stream_;
  engine::CudaUploader uploader_;
  std::array<cuda::Octave, kOctaves> octaves_{};
  engine::CudaMemory grey_;
  engine::CudaMemory halvings_;
  engine::CudaMemory page_;
};

}  // namespace fragsight
