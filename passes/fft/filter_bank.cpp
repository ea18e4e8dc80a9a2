#include "passes/fft/filter_bank.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "engine/arithmetic.hpp"

namespace fragsight {

FilterBank::FilterBank(engine::Workspace& workspace, int kernels, Painter painter)
    : workspace_(&workspace), kernels_(kernels), painter_(std::move(painter)), fft_(workspace) {}

int FilterBank::rounds() const { return divideUp(kernels_, kKernelsPerRound); }
int FilterBank::kernelsIn(int round) const { return std::min(kKernelsPerRound, kernels_ - round * kKernelsPerRound); }
int FilterBank::planesIn(int round) const { return divideUp(kernelsIn(round), kKernelsPerPlane); }

void FilterBank::transformKernels(cv::Size plane) {
  plane_ = {};  // Should the rest throw, the spectra match no size.
  fft_.plan(plane);
  spectra_.clear();
  for (int round = 0; round < rounds(); ++round) {
    const engine::TextureShape shape{Format::RGBA32F, {plane.width, plane.height * planesIn(round)}};
    engine::Texture& kernels = workspace_->texture("kernels", shape);
    painter_(round, plane, kernels);
    spectra_.push_back(&workspace_->texture(fmt::format("kernel_spectra_{}", round), shape));
    fft_.forward(kernels, *spectra_.back());
  }
  plane_ = plane;
}

void FilterBank::load(const engine::Texture& canvas) {
  if (canvas.size() != plane_) transformKernels(canvas.size());
  spectrum_ = &workspace_->texture("spectrum", {Format::RGBA32F, plane_});
  fft_.forward(canvas, *spectrum_);
}

const engine::Texture& FilterBank::respond(int round, int channels) {
  const cv::Size size(plane_.width * channels, plane_.height * planesIn(round));
  engine::Texture& responses = workspace_->texture("responses", {Format::R32F, size, kKernelsPerPlane});
  fft_.inverseOfProduct(*spectrum_, *spectra_[round], responses);
  return responses;
}

}  // namespace fragsight
