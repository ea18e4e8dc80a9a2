#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/arithmetic.hpp"
#include "passes/cnn/network.hpp"

namespace fragsight {

/// A layer as it runs over a whole sheet.
///
/// A subsampling has four offsets. Keeping only the first halves the maps. Keeping all leaves them interleaved in maps
/// of the same size, so that the layers after it find a window's values twice as far apart.
struct DenseLayer {
  const NetworkLayer* layer;
  std::string name;
  int step;      ///< The sheet's pixels between two of the input's values.
  int dilation;  ///< The input's values between two of a window's.
  bool first;    ///< Its input is pixels, and a group of it is eight neighbours in a row.
  bool halves;

  [[nodiscard]] bool keepsOffsets() const { return layer->subsampling != Subsampling::None && !halves; }
  [[nodiscard]] int inputGroups() const { return divideUp(layer->inputs, kMapsPerGroup); }
  [[nodiscard]] int outputGroups() const { return divideUp(layer->maps, kMapsPerGroup); }
  /// Of taps, each a group wide.
  [[nodiscard]] int columns() const { return first ? 1 : layer->kernel; }
  /// A term is an input group at a tap. They go by row, then column, then group.
  [[nodiscard]] int terms() const { return layer->kernel * columns() * inputGroups(); }
  /// The 16 bits of the weight of a term's `lane`. Whatever the layer lacks weighs 0.
  [[nodiscard]] std::uint16_t weight(int map, int term, int lane) const;
  /// Rows of bias, subsampling gain and subsampling bias, each filled up with zeros to `maps` values.
  [[nodiscard]] std::vector<float> constants(int maps) const;
};

/// Requires a stride that is a power of two, up to the network's widest. The network must outlive the result.
std::vector<DenseLayer> denseLayers(const FaceNetwork& network, int stride);

/// What all the layers' results take.
double bytesForEachPixel(const std::vector<DenseLayer>& layers);

}  // namespace fragsight
