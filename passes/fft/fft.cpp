#include "passes/fft/fft.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "passes/fft/lengths.hpp"

namespace fragsight {
namespace {

constexpr int kAlongX = 0;
constexpr int kAlongY = 1;

cv::Vec2f rootOfUnity(int power, int order) {
  const double angle = -2 * std::numbers::pi * power / order;
  return cv::Vec2d(std::cos(angle), std::sin(angle));
}

cv::Mat_<cv::Vec2f> rootTable(int length) {
  cv::Mat_<cv::Vec2f> roots(1, length);
  for (int power = 0; power < length; ++power) roots(power) = rootOfUnity(power, length);
  return roots;
}

cv::Mat_<cv::Vec4f> stepTable(int length, const std::vector<int>& radices) {
  cv::Mat_<cv::Vec4f> steps(static_cast<int>(radices.size()), length);
  for (int stage = 0, span = 1; stage < steps.rows; span *= radices[stage++]) {
    const int merged = span * radices[stage];
    for (int place = 0; place < length; ++place) {
      const cv::Vec2f twiddle = rootOfUnity(place % merged, merged);
      const int firstInput = place / merged * span + place % span;
      steps(stage, place) = {twiddle[0], twiddle[1], static_cast<float>(firstInput), 0};
    }
  }
  return steps;
}

/// As measured on an H100: small groups are best, but a row alone is read and written in too narrow a strip.
int linesInGroup(int length, int axis, const DeviceLimits& limits) {
  constexpr int kTexelBytes = 16;
  const int line = length * kTexelBytes;
  const int budget = std::min(axis == kAlongY ? 12 * 1024 : std::max(24 * 1024, 2 * line), limits.sharedMemoryBytes);
  int lines = kTransformAlignment;
  while (lines > 1 && lines * line > budget) lines /= 2;
  return lines;
}

engine::Defines stageDefines(int length) {
  const std::vector<KernelRadix> radices = kernelRadices(length);
  std::string stages;
  int threads = 0;
  for (int span = 1; const KernelRadix& radix : radices) {
    stages += fmt::format("STAGE({}, {}, {}) ", radix.outer, radix.inner, span);
    threads = std::max(threads, length / radix.points());
    span *= radix.points();
  }
  engine::Defines defines;
  defines.set("LENGTH", length).set("STAGES", stages).set("THREADS", threads);
  defines.flag("SWIZZLE", radices.front().points() % 2 == 0);
  for (int count = 1; count <= 5; ++count) defines.unroll(fmt::format("EACH_{}", count), count);
  return defines;
}

}  // namespace

Fft::Fft(engine::Workspace& workspace)
    : workspace_(&workspace),
      forwardStage_(workspace, "fft", "fft/stage.glsl"),
      inverseStage_(workspace, "inverse_fft", "fft/stage.glsl"),
      multiply_(workspace, "multiply", "fft/multiply.glsl") {}

const Fft::Axis& Fft::axisOf(int length) {
  if (const auto known = lengths_.find(length); known != lengths_.end()) return known->second;
  Axis axis{length, passRadices(length), engine::Texture(workspace_->device())};
  if (workspace_->usesKernels()) {
    axis.table.assign(Format::RG32F, rootTable(length));
  } else {
    axis.table.assign(Format::RGBA32F, stepTable(length, axis.radices));
  }
  return lengths_.emplace(length, std::move(axis)).first->second;
}

void Fft::plan(cv::Size plane) { axes_ = {&axisOf(plane.width), &axisOf(plane.height)}; }

engine::Texture& Fft::scratch(int which, const engine::Texture& like) {
  return workspace_->texture(which == 0 ? "fft_ping" : "fft_pong", {Format::RGBA32F, like.size()});
}

void Fft::transform(const engine::Texture& source, bool backward, engine::Texture& target) {
  if (!workspace_->usesKernels()) return runPasses(source, backward, target);
  const Operation operation = backward ? Operation::Inverse : Operation::Forward;
  engine::Texture& columns = scratch(0, target);
  runKernel(kAlongY, operation, columns,
            {{"source", source}, {"planeSize", plane()}, {"roots", axes_[kAlongY]->table}});
  runKernel(kAlongX, operation, target,
            {{"source", columns}, {"planeSize", plane()}, {"roots", axes_[kAlongX]->table}});
}

void Fft::inverseOfProduct(const engine::Texture& image, const engine::Texture& kernels, engine::Texture& target) {
  engine::Texture& halfway = scratch(0, target);
  if (!workspace_->usesKernels()) {
    multiply_.run(halfway, {{"image", image}, {"kernels", kernels}, {"planeSize", plane()}});
    return runPasses(halfway, true, target);
  }
  runKernel(kAlongY, Operation::InverseOfProduct, halfway,
            {{"image", image}, {"kernels", kernels}, {"planeSize", plane()}, {"roots", axes_[kAlongY]->table}});
  runKernel(kAlongX, Operation::Inverse, target,
            {{"source", halfway}, {"planeSize", plane()}, {"roots", axes_[kAlongX]->table}});
}

void Fft::runPasses(const engine::Texture& source, bool backward, engine::Texture& target) {
  const engine::PingPong buffers(scratch(0, target), scratch(1, target));
  const engine::Texture* input = &source;
  for (const int along : {kAlongY, kAlongX}) {
    const Axis& axis = *axes_[along];
    for (int stage = 0; stage < std::ssize(axis.radices); ++stage) {
      const bool last = along == kAlongX && stage + 1 == std::ssize(axis.radices);
      (backward ? inverseStage_ : forwardStage_)
          .run(last ? target : buffers.back(), {{"source", *input},
                                                {"steps", axis.table},
                                                {"stage", stage},
                                                {"radix", axis.radices[stage]},
                                                {"period", axis.length},
                                                {"stride", axis.length / axis.radices[stage]},
                                                {"axis", cv::Point(1 - along, along)},
                                                {"backward", backward}});
      buffers.swap();
      input = &buffers.front();
    }
  }
}

void Fft::runKernel(int axis, Operation operation, engine::Texture& target, engine::Arguments arguments) {
  const int length = axes_[axis]->length;
  const int lines = linesInGroup(length, axis, workspace_->device().limits());
  const std::tuple key(length, axis, operation);
  if (!kernels_.contains(key)) {
    engine::Defines defines = stageDefines(length);
    defines.set("AXIS", axis).set("LINES", lines);
    defines.flag("INVERSE", operation != Operation::Forward).flag("MULTIPLY", operation == Operation::InverseOfProduct);
    const char* name = axis == kAlongY ? "inverse_columns" : "inverse_rows";
    kernels_.try_emplace(key, *workspace_, operation == Operation::Forward ? "fft" : name, "fft/kernel.glsl", defines);
  }
  const int planes = target.size().area() / plane().area();
  kernels_.at(key).run(target, {planes, axes_[1 - axis]->length / lines}, arguments);
}

}  // namespace fragsight
