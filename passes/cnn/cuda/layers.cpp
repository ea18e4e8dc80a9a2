#include "passes/cnn/cuda/layers.hpp"

#include <algorithm>

namespace fragsight::cuda {
namespace {

constexpr int kOutputGroups = 2;

/// A lane's part of the 8x8 weights between a term and a group of channels.
unsigned weightsOfLane(const ConvLayer& conv, int term, int group, int lane) {
  const int channel = group * kChannelsPerGroup + lane / 4;
  const int first = lane % 4 * 2;
  return conv.weight(channel, term, first) | (static_cast<unsigned>(conv.weight(channel, term, first + 1)) << 16);
}

std::vector<uint2> weightsOf(const ConvLayer& conv, const Layer& layer) {
  std::vector<uint2> weights;
  for (int batch = 0; batch < layer.batches; ++batch) {
    for (int step = 0; step < layer.steps; ++step) {
      for (int i = 0; i < layer.groupsInBatch * kWarpSize; ++i) {
        const int group = batch * layer.groupsInBatch + i / kWarpSize;
        weights.push_back({weightsOfLane(conv, 2 * step, group, i % kWarpSize),
                           weightsOfLane(conv, 2 * step + 1, group, i % kWarpSize)});
      }
    }
  }
  weights.resize(weights.size() + std::size_t{kWarpSize} * layer.groupsInBatch);
  return weights;
}

std::vector<int> termOffsetsOf(const ConvLayer& conv, const Layer& layer) {
  const int columns = kTileSide + layer.columns - 1;
  const int rows = kTileSide + layer.rows - 1;
  std::vector<int> offsets(std::size_t{2} * (layer.steps + 1));
  for (int term = 0; term < conv.terms(); ++term) {
    const int tap = term / conv.inputGroups();
    offsets[term] = (term % conv.inputGroups() * rows + tap / layer.columns) * columns + tap % layer.columns;
  }
  return offsets;
}

/// As they are stored, in whole batches.
int groupsOf(const Layer& layer) { return layer.batches * layer.groupsInBatch; }

}  // namespace

Layers::Layers(engine::Device& device, const engine::CudaStream& stream, const std::vector<ConvLayer>& layers)
    : device_(&device), stream_(&stream) {
  for (auto conv = layers.begin(); conv + 1 != layers.end(); ++conv) layers_.emplace_back(*conv, upload(*conv));
  std::vector<unsigned> weights(std::size_t{kOutputGroups} * kWarpSize * groupsOf(layers_.back().second));
  for (int i = 0; i < std::ssize(weights); ++i) {
    const int matrix = i / kWarpSize;
    weights[i] = weightsOfLane(layers.back(), matrix / kOutputGroups, matrix % kOutputGroups, i % kWarpSize);
  }
  lastWeights_ = upload(weights);
  lastBias_ = upload(layers.back().constants(kOutputGroups * kChannelsPerGroup));
}

template <typename Value>
const Value* Layers::upload(const std::vector<Value>& values) {
  return static_cast<const Value*>(tables_.emplace_back(*device_, *stream_, std::as_bytes(std::span(values))).data());
}

Layer Layers::upload(const ConvLayer& conv) {
  Layer layer{};
  layer.rows = conv.layer->kernel;
  layer.columns = conv.columns();
  layer.dilation = conv.dilation;
  layer.steps = divideUp(conv.terms(), 2);
  layer.batches = divideUp(conv.outputGroups(), kMaxGroupsInBatch);
  layer.groupsInBatch = divideUp(conv.outputGroups(), layer.batches);
  layer.readsPixels = conv.first;
  layer.activation = conv.layer->activation;
  layer.pooling = conv.layer->pooling;
  layer.weights = upload(weightsOf(conv, layer));
  layer.termOffsets = upload(termOffsetsOf(conv, layer));
  layer.constants = upload(conv.constants(groupsOf(layer) * kChannelsPerGroup));
  return layer;
}

void Layers::run(const std::byte* pixels, cv::Size page, Listing listing,
                 const std::function<void(const std::string&)>& launched) {
  listing.weights = lastWeights_;
  listing.bias = lastBias_;
  const void* input = pixels;
  std::size_t turn = 0;
  const auto nextOutput = [&](TensorShape shape, int divisor) {
    engine::CudaMemory& memory = outputs_[turn++ % 2];
    memory.reserve(*device_, engine::CudaMemory::Kind::Device,
                   sizeof(uint4) * shape.groups * shape.width * shape.height / divisor);
    return memory.data();
  };
  for (const auto& [conv, layer] : layers_) {
    const TensorShape taken{page.width / conv.step, page.height / conv.step, conv.inputGroups()};
    const TensorShape made{taken.width, taken.height, groupsOf(layer)};
    if (&conv == &layers_.back().first) {
      engine::checkCuda(convolveAndList(layer, input, taken, listing, stream_->get()), "launching the last layers");
    } else {
      void* output = nextOutput(made, conv.halves ? 4 : 1);
      const auto launch = conv.halves ? convolveAndHalve : convolve;
      engine::checkCuda(launch(layer, input, taken, output, stream_->get()), "launching a layer");
      input = output;
    }
    if (conv.keepsOffsets()) {
      void* output = nextOutput(made, 1);
      engine::checkCuda(poolAllOffsets(layer, input, made, output, stream_->get()), "launching a pooling");
      input = output;
    }
    launched(conv.name);
  }
}

}  // namespace fragsight::cuda
