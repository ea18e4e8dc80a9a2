#pragma once

#include <array>
#include <optional>

#include <fragsight/hog_model.hpp>
#include <fragsight/texture_view.hpp>
#include <string_view>

namespace fragsight {

/// How numbers are packed into texels. The viewer's values.glsl knows them by `kPackingNames`, in the same order.
enum class Packing {
  Plain,
  Pyramid,
  Octaves,
  HogGradients,
  HogFeatures,
  CnnChannels,
  Ranks,
  Spectra,
  SceneGradients,
  Tensor
};
inline constexpr std::array kPackingNames{"PLAIN",        "PYRAMID", "OCTAVES", "HOG_GRADIENTS",   "HOG_FEATURES",
                                          "CNN_CHANNELS", "RANKS",   "SPECTRA", "SCENE_GRADIENTS", "TENSOR"};

/// With `Packing::Ranks`, this stands for a score of 1, so a step is a sixteenth of an 8-bit level.
constexpr int kRankSteps = 255 * 16;

/// How an intermediate texture unpacks into planes of numbers, for a person to look at.
struct TextureLayout {
  /// The texture as it is stored.
  explicit TextureLayout(const TextureView& texture);

  void unpack(Packing newPacking, cv::Size planeSize, int planeCount, const char* description);
  /// Unpacks the textures of a `Pyramid`, and returns whether the name is one of them.
  bool unpackPyramid(std::string_view name);

  TextureView texture;
  Packing packing = Packing::Plain;
  cv::Size size;
  int channels;
  int planes;
  bool colours;  ///< Whether the first planes can be shown together, as red, green and blue.
  float white;   ///< If it is not 0, the texture is a picture whose values run from 0 to this.
  std::optional<HogGeometry> hog{};
  bool strokes = false;  ///< Whether the first planes are a cell's bins.
  const char* note = "";
};

}  // namespace fragsight
