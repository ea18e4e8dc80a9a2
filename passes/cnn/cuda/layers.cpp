#include "passes/cnn/cuda/layers.hpp"

#include <algorithm>

namespace fragsight::cuda {
namespace {

constexpr int kOutputGroups = 2;

/// A lane's part of the 8x8 weights between a term and a group of maps.
unsigned weightsOfLane(const DenseLayer& dense, int term, int group, int lane) {
  const int map = group * kMapsPerGroup + lane / 4;
  const int first = lane % 4 * 2;
  return dense.weight(map, term, first) | static_cast<unsigned>(dense.weight(map, term, first + 1)) << 16;
}

std::vector<uint2> weightsOf(const DenseLayer& dense, const Layer& layer) {
  std::vector<uint2> weights;
  for (int batch = 0; batch < layer.batches; ++batch) {
    for (int step = 0; step < layer.steps; ++step) {
      for (int i = 0; i < layer.groupsInBatch * kWarpSize; ++i) {
        const int group = batch * layer.groupsInBatch + i / kWarpSize;
        weights.push_back({weightsOfLane(dense, 2 * step, group, i % kWarpSize),
                           weightsOfLane(dense, 2 * step + 1, group, i % kWarpSize)});
      }
    }
  }
  weights.resize(weights.size() + std::size_t{kWarpSize} * layer.groupsInBatch);
  return weights;
}

std::vector<int> termOffsetsOf(const DenseLayer& dense, const Layer& layer) {
  const int columns = kTileSide + layer.columns - 1;
  const int rows = kTileSide + layer.rows - 1;
  std::vector<int> offsets(std::size_t{2} * (layer.steps + 1));
  for (int term = 0; term < dense.terms(); ++term) {
    const int tap = term / dense.inputGroups();
    offsets[term] = (term % dense.inputGroups() * rows + tap / layer.columns) * columns + tap % layer.columns;
  }
  return offsets;
}

/// As they are stored, in whole batches.
int groupsOf(const Layer& layer) { return layer.batches * layer.groupsInBatch; }

}  // namespace

Layers::Layers(engine::Device& device, const engine::CudaStream& stream, const std::vector<DenseLayer>& layers)
    : device_(&device), stream_(&stream) {
  for (auto dense = layers.begin(); dense + 1 != layers.end(); ++dense) layers_.emplace_back(*dense, upload(*dense));
  std::vector<unsigned> weights(std::size_t{kOutputGroups} * kWarpSize * groupsOf(layers_.back().second));
  for (int i = 0; i < std::ssize(weights); ++i) {
    const int matrix = i / kWarpSize;
    weights[i] = weightsOfLane(layers.back(), matrix / kOutputGroups, matrix % kOutputGroups, i % kWarpSize);
  }
  lastWeights_ = upload(weights);
  lastBias_ = upload(layers.back().constants(kOutputGroups * kMapsPerGroup));
}

template <typename Value>
const Value* Layers::upload(const std::vector<Value>& values) {
  return static_cast<const Value*>(tables_.emplace_back(*device_, *stream_, std::as_bytes(std::span(values))).data());
}

Layer Layers::upload(const DenseLayer& dense) {
  Layer layer{};
  layer.rows = dense.layer->kernel;
  layer.columns = dense.columns();
  layer.dilation = dense.dilation;
  layer.steps = divideUp(dense.terms(), 2);
  layer.batches = divideUp(dense.outputGroups(), kMostGroupsInBatch);
  layer.groupsInBatch = divideUp(dense.outputGroups(), layer.batches);
  layer.readsPixels = dense.first;
  layer.activation = dense.layer->activation;
  layer.subsampling = dense.layer->subsampling;
  layer.weights = upload(weightsOf(dense, layer));
  layer.termOffsets = upload(termOffsetsOf(dense, layer));
  layer.constants = upload(dense.constants(groupsOf(layer) * kMapsPerGroup));
  return layer;
}

void Layers::run(const std::byte* pixels, cv::Size sheet, Listing listing,
                 const std::function<void(const std::string&)>& launched) {
  listing.weights = lastWeights_;
  listing.bias = lastBias_;
  const void* input = pixels;
  std::size_t turn = 0;
  const auto nextMaps = [&](MapShape shape, int divisor) {
    engine::CudaMemory& maps = maps_[turn++ % 2];
    maps.reserve(*device_, engine::CudaMemory::Kind::Device,
                 sizeof(uint4) * shape.groups * shape.width * shape.height / divisor);
    return maps.data();
  };
  for (const auto& [dense, layer] : layers_) {
    const MapShape taken{sheet.width / dense.step, sheet.height / dense.step, dense.inputGroups()};
    const MapShape made{taken.width, taken.height, groupsOf(layer)};
    if (&dense == &layers_.back().first) {
      engine::checkCuda(convolveAndList(layer, input, taken, listing, stream_->get()), "launching the last layers");
    } else {
      void* output = nextMaps(made, dense.halves ? 4 : 1);
      engine::checkCuda((dense.halves ? convolveAndHalve : convolve)(layer, input, taken, output, stream_->get()),
                        "launching a layer");
      input = output;
    }
    if (dense.keepsOffsets()) {
      void* output = nextMaps(made, 1);
      engine::checkCuda(subsample(layer, input, made, output, stream_->get()), "launching a subsampling");
      input = output;
    }
    launched(dense.name);
  }
}

}  // namespace fragsight::cuda
