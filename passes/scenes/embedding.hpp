#pragma once

#include <fragsight/network.hpp>

namespace fragsight {

/// A network's tensor that stands in for the word vector.
struct SceneEmbedding {
  /// Throws unless the network gives such a tensor. If `tensor` is empty it is the input of the network's last linear
  /// layer, or failing that its first output.
  SceneEmbedding(const NetworkModel& whole, const std::string& tensor, PixelRange pixels, ColourOrder order,
                 cv::Size size);

  [[nodiscard]] const std::string& tensor() const { return model.outputs().front().name; }

  NetworkModel model;  ///< The tensor is its only output.
  PixelRange pixels;
  ColourOrder order;
  cv::Size size;  ///< Pictures are stretched to it.
  int area = 1;   ///< A tensor that still has rows and columns is averaged over them.
  int length = 0;
};

}  // namespace fragsight
