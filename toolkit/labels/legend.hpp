#pragma once

#include "toolkit/labels/data_yaml.hpp"

namespace fragsight::labels {

/// What a YOLO data set says about all its label files.
struct YoloLegend {
  std::map<int, std::string> classes;
  bool keypoints = false;  ///< What follows a box is then no polygon.
};

/// Adds the file to those that the truth was read from, and any doubt to its notes.
YoloLegend legendOf(const DataYaml& data, const std::filesystem::path& file, Truth& truth);

/// Whether the file is a list of classes, such as classes.txt, and so no label file.
bool namesClassList(const std::filesystem::path& file);

/// Finds the classes.txt, data.yaml or the like that is nearest to a folder of labels, and reads each only once.
class LegendFinder {
 public:
  /// The files that are read, and any doubts, are added to the truth.
  explicit LegendFinder(Truth& truth) : truth_(truth) {}

  /// Looks from `folder` up to two folders above `top`, which is that folder or holds it.
  const YoloLegend& find(const std::filesystem::path& folder, const std::filesystem::path& top);

 private:
  /// What the files in one folder say.
  struct Place {
    const YoloLegend* list = nullptr;
    const YoloLegend* yaml = nullptr;
  };

  const Place& placeAt(const std::filesystem::path& folder);
  const YoloLegend* readList(const std::filesystem::path& file);
  const YoloLegend* readYaml(const std::filesystem::path& file);
  const YoloLegend* readOtherYaml(std::span<const std::filesystem::path> files);

  Truth& truth_;
  std::map<std::filesystem::path, YoloLegend> byFile_;
  std::map<std::filesystem::path, Place> places_;
  std::map<std::pair<const YoloLegend*, bool>, YoloLegend> combined_;
};

}  // namespace fragsight::labels
