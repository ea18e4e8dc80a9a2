#include "passes/cnn/dense_layer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <opencv2/core.hpp>

namespace fragsight {

std::uint16_t DenseLayer::weight(int map, int term, int lane) const {
  const int tap = term / inputGroups();
  const int input = first ? 0 : term % inputGroups() * kMapsPerGroup + lane;
  const int row = tap / columns();
  const int column = first ? lane : tap % columns();
  const int kernel = layer->kernel;
  if (map >= layer->maps || input >= layer->inputs || row >= kernel || column >= kernel) return 0;
  const float value = layer->weights[((map * layer->inputs + input) * kernel + row) * kernel + column];
  return std::bit_cast<std::uint16_t>(cv::float16_t(value));
}

std::vector<float> DenseLayer::constants(int maps) const {
  std::vector<float> rows;
  for (const std::vector<float>* row : {&layer->bias, &layer->subsamplingGain, &layer->subsamplingBias}) {
    rows.insert(rows.end(), row->begin(), row->end());
    rows.resize(rows.size() - row->size() + maps);
  }
  return rows;
}

std::vector<DenseLayer> denseLayers(const FaceNetwork& network, int stride) {
  std::vector<DenseLayer> layers;
  int step = 1;
  int dilation = 1;
  for (const NetworkLayer& layer : network.layers) {
    const bool halves = layer.subsampling != Subsampling::None && step < stride;
    layers.push_back({&layer, fmt::format("layer{}", layers.size()), step, dilation, layers.empty(), halves});
    if (halves) step *= 2;
    if (layers.back().keepsOffsets()) dilation *= 2;
  }
  return layers;
}

double bytesForEachPixel(const std::vector<DenseLayer>& layers) {
  double bytes = 0;
  for (const DenseLayer& dense : layers) {
    const double whole = 2.0 * kMapsPerGroup * dense.outputGroups() / (dense.step * dense.step);
    bytes += dense.halves ? whole / 4 : whole;
    if (dense.keepsOffsets()) bytes += whole;
  }
  return bytes;
}

}  // namespace fragsight
