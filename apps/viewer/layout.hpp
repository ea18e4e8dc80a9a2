#pragma once

#include "apps/viewer/settings.hpp"

namespace fragsight::viewer {

/// In the order of `kPackingNames`, by which shaders/values.glsl knows them.
enum class Packing { Plain, Pyramid, Octaves, HogGradients, HogFeatures, CnnMaps, Ranks, Spectra, SceneGradients };
inline constexpr std::array kPackingNames{"PLAIN",    "PYRAMID", "OCTAVES", "HOG_GRADIENTS",  "HOG_FEATURES",
                                          "CNN_MAPS", "RANKS",   "SPECTRA", "SCENE_GRADIENTS"};

/// How a texture unpacks into planes of numbers.
struct Layout {
  TextureView texture;
  Packing packing = Packing::Plain;
  cv::Size size;
  int channels = 1;
  int planes = 1;
  bool colours = false;  ///< Whether the first planes can be shown together, as red, green and blue.
  std::optional<HogGeometry> hog{};
  bool strokes = false;  ///< Whether the first planes are a cell's bins.
  float white = 0;       ///< If not 0, it is a picture, whose values run from 0 to this.
  const char* note = "";
};

/// As it is stored.
Layout plainLayout(const TextureView& texture);
/// Of the running pipeline's texture of that name.
Layout layoutOf(const TextureView& texture, const std::string& name, const Choices& choices);

}  // namespace fragsight::viewer
