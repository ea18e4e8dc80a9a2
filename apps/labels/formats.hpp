#pragma once

#include <optional>
#include <string_view>

#include "apps/labels/truth.hpp"

// A reader for each format. `file` is the name for messages.
namespace fragsight::labels {

std::vector<ImageLabels> readCoco(std::string_view text, const std::string& file);
Truth readCsv(std::string_view text, const std::string& file);

/// Gives nothing for XML of another kind. The image's name is left to the caller.
std::optional<ImageLabels> readVoc(std::string_view text, const std::string& file);

/// What a YOLO data set says about all its label files.
struct YoloLegend {
  std::vector<std::string> classes;
  bool keypoints = false;        ///< What follows a box is then no polygon.
  std::filesystem::path file{};  ///< Empty if there is none.
};

/// From the nearest classes.txt, data.yaml or the like: in the folder, or up to two above it.
YoloLegend findYoloLegend(const std::filesystem::path& folder);
bool namesYoloLegend(const std::filesystem::path& path);
/// The image's name is left to the caller.
ImageLabels readYolo(std::string_view text, const std::string& file, const YoloLegend& legend);
/// A box with more numbers after it can look just like a polygon, so the user is told if there were any.
void notePolygons(Truth& truth);

}  // namespace fragsight::labels
