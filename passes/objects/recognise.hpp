#pragma once

#include "passes/objects/spec.hpp"

namespace fragsight {

/// How a detector's network is fed, and how its output is read.
struct DetectorDesign {
  static constexpr std::array kYuNetStrides{8, 16, 32};

  /// It gives just the outputs that are read. YuNet's are `cls`, `obj`, `bbox` and `kps`, for each stride in turn.
  NetworkModel model;
  BoxLayout layout = BoxLayout::Auto;
  PixelRange pixels = PixelRange::Unit;
  ColourOrder order = ColourOrder::Rgb;
  float threshold = 0.25F;
  float overlap = 0.45F;

  std::optional<cv::Size> size{};  ///< Pictures are fitted into it. Without it they keep their own.
  int sizeStep = 0;                ///< Unless it is 0, a picture is padded only to a multiple of this.
  bool centred = false;            ///< Otherwise a picture lies at the top left.
  float fill = 114 / 255.0F;

  Names names{};
  std::vector<ObjectClass> reported{};
  int keypoints = 0;
  int keypointNumbers = 0;  ///< Each has its x and y, and perhaps a score.
  Names notes{};

  /// A record has the box's centre and size, its score and its class, and then three numbers for each keypoint.
  [[nodiscard]] int recordLength() const { return 6 + (3 * keypoints); }
};

/// Throws, naming the flag that would help, unless the file and the options together say all of it.
std::shared_ptr<const DetectorDesign> recognise(const ObjectSettings& settings);

}  // namespace fragsight
