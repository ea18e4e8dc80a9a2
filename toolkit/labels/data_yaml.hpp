#pragma once

#include <map>
#include <optional>

#include "toolkit/labels/truth.hpp"

namespace fragsight::labels {

/// What the YAML file of a YOLO data set says.
struct DataYaml {
  std::map<int, std::string> classes;
  std::optional<int> classCount;
  bool keypoints = false;
  std::filesystem::path root;
  std::array<std::vector<std::filesystem::path>, kSplitCount> splits;  ///< Folders of images, or lists of them.
};

bool namesYaml(const std::filesystem::path& file);

/// The split that a key or a folder of this name stands for, in any letter case.
std::optional<Split> splitCalled(std::string_view name);

/// Throws, naming the line, if the file is not YAML or one of those fields has another form.
DataYaml readDataYaml(const std::filesystem::path& file);

}  // namespace fragsight::labels
