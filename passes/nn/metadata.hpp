#pragma once

#include <fragsight/network.hpp>

// What Ultralytics' exporters note in a model's file. Its values are Python's literals, which YAML reads.
namespace fragsight::nn {

/// It is empty if the model has no such property.
std::string propertyOf(const NetworkModel& model, const std::string& key);

/// The whole numbers of a property such as "[640, 640]" or "32". Throws if it holds anything else.
std::vector<int> numbersIn(const NetworkModel& model, const std::string& key);

/// The size that the input declares, or else the one that the model was exported for.
std::optional<cv::Size> statedSizeOf(const NetworkModel& model);

/// The names in YAML's list, or in its map from the numbers 0, 1, 2 and so on. They may lie under the key `names`, as
/// in a data.yaml. Throws, calling the text `what`, if it is none of those.
std::vector<std::string> namesInYaml(const std::string& text, std::string_view what);

}  // namespace fragsight::nn
