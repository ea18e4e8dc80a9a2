#include "passes/cnn/cuda/layers.hpp"

#include <algorithm>

#include "passes/cnn/cuda/hopper.hpp"

namespace fragsight::cuda {
namespace {

/// A lane's part of the 8x8 weights between a term and a group of channels.
unsigned weightsOfLane(const ConvLayer& conv, int term, int group, int lane) {
  const int channel = group * kChannelsPerGroup + lane / 4;
  const int first = lane % 4 * 2;
  return conv.weight(channel, term, first) | (static_cast<unsigned>(conv.weight(channel, term, first + 1)) << 16);
}

std::vector<unsigned> weightsOf(const ConvLayer& conv, const Layer& layer) {
  constexpr int kWords = 2 * kWarpSize;
  std::vector<unsigned> weights(std::size_t{kWords} * layer.groupsInBatch * (layer.batches * layer.steps + 1));
  for (int i = 0; i < layer.batches * layer.steps * layer.groupsInBatch; ++i) {
    const int step = i / layer.groupsInBatch % layer.steps;
    const int group = i / layer.groupsInBatch / layer.steps * layer.groupsInBatch + i % layer.groupsInBatch;
    for (int lane = 0; lane < kWarpSize; ++lane) {
      for (int term = 0; term < 2; ++term) {
        const int word = layer.hopperBlocks > 0 ? term * kWarpSize + lane : 2 * lane + term;
        weights[i * kWords + word] = weightsOfLane(conv, 2 * step + term, group, lane);
      }
    }
  }
  return weights;
}

std::vector<int> termOffsetsOf(const Layer& layer) {
  std::vector<int> offsets(std::size_t{2} * (layer.steps + 1));
  for (int term = 0; term < std::ssize(offsets); ++term) offsets[term] = termOffset(layer, kTileHeight, term);
  return offsets;
}

/// As they are worked out, in whole batches.
int groupsOf(const Layer& layer) { return layer.batches * layer.groupsInBatch; }

}  // namespace

Layers::Layers(engine::Device& device, const engine::CudaStream& stream, const std::vector<ConvLayer>& layers)
    : device_(&device), stream_(&stream) {
  for (auto conv = layers.begin(); conv + 1 != layers.end(); ++conv) {
    const Ending stored = conv->halves ? Ending::Halve : Ending::Store;
    layers_.emplace_back(*conv, upload(*conv, conv + 2 == layers.end() ? Ending::List : stored));
  }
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

Layer Layers::upload(const ConvLayer& conv, Ending ending) {
  Layer layer{};
  layer.rows = conv.layer->kernel;
  layer.columns = conv.columns();
  layer.dilation = conv.dilation;
  layer.steps = divideUp(conv.terms(), 2);
  layer.inputGroups = conv.inputGroups();
  layer.groups = conv.outputGroups();
  layer.readsPixels = conv.first;
  layer.ending = ending;
  layer.hopperBlocks = hopperBlocks(layer);
  layer.batches = layer.hopperBlocks > 0 ? 1 : divideUp(layer.groups, kMaxGroupsInBatch);
  layer.groupsInBatch = layer.hopperBlocks > 0 ? hopperGroups(layer.groups) : divideUp(layer.groups, layer.batches);
  layer.activation = conv.layer->activation;
  layer.pooling = conv.layer->pooling;
  layer.weights = upload(weightsOf(conv, layer));
  if (layer.hopperBlocks == 0) layer.termOffsets = upload(termOffsetsOf(layer));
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
    return static_cast<unsigned*>(memory.data());
  };
  for (const auto& [conv, layer] : layers_) {
    const TensorShape taken{page.width / conv.step, page.height / conv.step, conv.inputGroups()};
    const TensorShape made{taken.width, taken.height, layer.groups};
    unsigned* output = layer.ending == Ending::List ? nullptr : nextOutput(made, conv.halves ? 4 : 1);
    const auto launch = layer.hopperBlocks > 0 ? convolveOnHopper : convolve;
    engine::checkCuda(launch(layer, {input, taken, output, listing}, stream_->get()), "launching a layer");
    input = output;
    if (conv.keepsOffsets()) {
      output = nextOutput(made, 1);
      engine::checkCuda(poolAllOffsets(layer, {input, made, output, {}}, stream_->get()), "launching a pooling");
      input = output;
    }
    launched(conv.name);
  }
}

}  // namespace fragsight::cuda
