#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string_view>

#include "toolkit/labels/legend.hpp"
#include "toolkit/labels/truth.hpp"

namespace pugi {
class xml_node;  // NOLINT(readability-identifier-naming)
}

// A reader for each format. `file` is the name for messages.
namespace fragsight::labels {

std::vector<ImageLabels> readCoco(const nlohmann::json& root, const std::string& file);
Truth readCsv(std::string_view text, const std::string& file);
/// Takes the element `<annotations>`.
std::vector<ImageLabels> readCvat(const pugi::xml_node& root, const std::string& file);
/// Takes a data.yaml, and reads the YOLO labels of every split that it names.
Truth readYoloDataset(const std::filesystem::path& file);

// These three have a file for each image, and leave the image's name to the caller.
ImageLabels readLabelme(const nlohmann::json& root, const std::string& file);
/// Takes the element `<annotation>`.
ImageLabels readVoc(const pugi::xml_node& root, const std::string& file);
ImageLabels readYolo(std::string_view text, const std::string& file, const YoloLegend& legend);

/// A box with more numbers after it can look just like a polygon, so the user is told if there were any.
void notePolygons(Truth& truth);

}  // namespace fragsight::labels
