#include "passes/fft/filter_bank.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/arithmetic.hpp"

namespace fragsight {

FilterBank::FilterBank(engine::Workspace& workspace, int kernels, Painter painter, std::size_t spareBytes)
    : workspace_(&workspace),
      kernels_(kernels),
      painter_(std::move(painter)),
      spareBytes_(spareBytes),
      fft_(workspace) {}

int FilterBank::rounds() const { return divideUp(kernels_, kKernelsPerRound); }
int FilterBank::kernelsIn(int round) const { return std::min(kKernelsPerRound, kernels_ - round * kKernelsPerRound); }
int FilterBank::planesIn(int round) const { return divideUp(kernelsIn(round), kKernelsPerPlane); }

engine::TextureShape FilterBank::shapeOf(int round, cv::Size plane) const {
  return {Format::RGBA32F, {plane.width, plane.height * planesIn(round)}};
}

std::size_t FilterBank::bytesFor(cv::Size plane) const {
  return engine::byteSize({Format::RGBA32F, plane, divideUp(kernels_, kKernelsPerPlane)});
}

void FilterBank::forgetKernels() {
  plane_ = {};
  spares_.clear();
}

void FilterBank::changePlane(cv::Size plane) {
  const cv::Size last = std::exchange(plane_, {});  // Should the rest throw, the spectra match no size.
  fft_.plan(plane);
  // Storage that once held a larger plane would make the spares take more than is counted.
  if (!last.empty() || plane != stored_) {
    Spare spare{last, {}};
    for (engine::Texture* spectra : spectra_)
      spare.rounds.push_back(std::exchange(*spectra, engine::Texture(workspace_->device())));
    if (!last.empty() && bytesFor(last) <= spareBytes_) spares_.push_front(std::move(spare));
  }
  stored_ = plane;

  const auto kept = std::ranges::find(spares_, plane, &Spare::plane);
  const bool atHand = kept != spares_.end();
  if (atHand) {
    for (int round = 0; round < rounds(); ++round) *spectra_[round] = std::move(kept->rounds[round]);
    spares_.erase(kept);
  }
  std::size_t bytes = 0;
  spares_.remove_if([&](const Spare& spare) { return (bytes += bytesFor(spare.plane)) > spareBytes_; });
  if (!atHand) transformKernels(plane);
  plane_ = plane;
}

void FilterBank::transformKernels(cv::Size plane) {
  for (int round = 0; round < rounds(); ++round) {
    engine::Texture& kernels = workspace_->texture("kernels", shapeOf(round, plane));
    painter_(round, plane, kernels);
    engine::Texture& spectra = workspace_->texture(fmt::format("kernel_spectra_{}", round), shapeOf(round, plane));
    if (round == std::ssize(spectra_)) spectra_.push_back(&spectra);
    fft_.forward(kernels, spectra);
  }
}

void FilterBank::load(const engine::Texture& canvas) {
  if (canvas.size() != plane_) changePlane(canvas.size());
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
