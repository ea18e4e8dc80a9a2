#pragma once

#include <opencv2/core/mat.hpp>

#include "engine/cuda/resources.hpp"
#include "passes/words/cuda/kernels.hpp"

namespace fragsight::cuda {

/// Puts the words into `memory` in every form that the kernels need. They are there when this returns.
WordTables uploadWords(engine::Device& device, const engine::CudaStream& stream, const cv::Mat& words,
                       engine::CudaMemory& memory);

}  // namespace fragsight::cuda
