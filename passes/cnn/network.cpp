#include "passes/cnn/network.hpp"

#include <algorithm>
#include <ranges>

#include "engine/fail.hpp"

namespace fragsight {
namespace {

constexpr int kMostLayers = 16;
constexpr int kMostSubsamplings = 4;
constexpr int kLargestWindow = 128;
constexpr float kLargestHalf = 65504;

void requireValues(std::size_t index, const char* name, const std::vector<float>& values, int count) {
  if (std::ssize(values) != count) {
    fail(ErrorKind::Model, "layer{}.{} has {} values, and needs {}", index, name, values.size(), count);
  }
  if (!std::ranges::all_of(values, [](float value) { return std::abs(value) <= kLargestHalf; })) {
    fail(ErrorKind::Model, "layer{}.{} holds NaN, or a value too large for 16 bits", index, name);
  }
}

/// The limits are those of a tile's inputs in 64 KB of shared memory.
void checkLayer(std::size_t index, const NetworkLayer& layer, int inputs) {
  const auto named = [&](const char* what) { return fmt::format("the {} of layer{}", what, index); };
  if (layer.inputs != inputs) {
    fail(ErrorKind::Model, "layer{} takes {} maps, and is given {}", index, layer.inputs, inputs);
  }
  requireRange(named("kernel").c_str(), layer.kernel, 1, 7);
  requireRange(named("number of maps").c_str(), layer.maps, 1, 128);
  requireRange(named("number of inputs").c_str(), layer.inputs, 1, layer.kernel == 1 ? 128 : 64);
  requireValues(index, "weights", layer.weights, layer.maps * layer.inputs * layer.kernel * layer.kernel);
  requireValues(index, "bias", layer.bias, layer.maps);
  const int subsampled = layer.subsampling == Subsampling::None ? 0 : layer.maps;
  requireValues(index, "subsampling_gain", layer.subsamplingGain, subsampled);
  requireValues(index, "subsampling_bias", layer.subsamplingBias, subsampled);
}

}  // namespace

int FaceNetwork::window() const {
  int side = 1;
  for (const NetworkLayer& layer : std::views::reverse(layers))
    side = side * (layer.subsampling == Subsampling::None ? 1 : 2) + layer.kernel - 1;
  return side;
}

int FaceNetwork::widestStride() const {
  return 1 << (std::ssize(layers) - std::ranges::count(layers, Subsampling::None, &NetworkLayer::subsampling));
}

void FaceNetwork::check() const {
  requireRange("the number of layers", static_cast<double>(layers.size()), 2, kMostLayers);
  for (std::size_t i = 0; i < layers.size(); ++i) checkLayer(i, layers[i], i == 0 ? 1 : layers[i - 1].maps);
  const NetworkLayer& last = layers.back();
  const int outputs = head == Head::Direct ? 7 : 9;
  if (last.maps != outputs || last.kernel != 1 || last.activation != Activation::None) {
    fail(ErrorKind::Model, "the last layer must have {} maps, a kernel of 1 and no activation", outputs);
  }
  if (last.subsampling != Subsampling::None || layers[layers.size() - 2].subsampling != Subsampling::None) {
    fail(ErrorKind::Model, "the last two layers must not subsample");
  }
  requireRange("the stride that the subsamplings make", widestStride(), 1, 1 << kMostSubsamplings);
  requireRange("the window that the layers make", window(), 4, kLargestWindow);
  requireRange("face_size", faceSize, 4, window());
  requireRange("half_evidence", halfEvidence, 1e-3, 1e6);
  requireRange("threshold", threshold, 0, 1);
  requireRange("scale_step", scaleStep, 1.01, 4);
}

}  // namespace fragsight
