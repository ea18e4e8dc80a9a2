#include "passes/nn/metadata.hpp"

#include <yaml-cpp/yaml.h>

#include "engine/fail.hpp"
#include "passes/nn/inference.hpp"

namespace fragsight::nn {

std::string propertyOf(const NetworkModel& model, const std::string& key) {
  const auto found = model.metadata().find(key);
  return found == model.metadata().end() ? "" : found->second;
}

std::vector<int> numbersIn(const NetworkModel& model, const std::string& key) {
  std::string text = propertyOf(model, key);
  if (text.empty()) return {};
  // A tuple is a list to YAML.
  std::ranges::replace(text, '(', '[');
  std::ranges::replace(text, ')', ']');
  try {
    const YAML::Node node = YAML::Load(text);
    return node.IsScalar() ? std::vector{node.as<int>()} : node.as<std::vector<int>>();
  } catch (const YAML::Exception&) {
    fail(ErrorKind::Model, "the model's property '{}' is damaged: it should hold whole numbers", key);
  }
}

std::optional<cv::Size> statedSizeOf(const NetworkModel& model) {
  if (const auto declared = PictureInput(model).size) return declared;
  const std::vector<int> sides = numbersIn(model, "imgsz");
  return sides.empty() ? std::nullopt : std::optional(cv::Size(sides.back(), sides.front()));
}

std::vector<std::string> namesInYaml(const std::string& text, std::string_view what) {
  try {
    const YAML::Node root = YAML::Load(text);
    const YAML::Node node = root.IsMap() && root["names"] ? root["names"] : root;
    if (node.IsSequence()) return node.as<std::vector<std::string>>();
    std::vector<std::string> names;
    for (const auto& [number, name] : node.as<std::map<int, std::string>>()) {
      if (number != std::ssize(names)) fail(ErrorKind::Model, "{} has no name for class {}", what, names.size());
      names.push_back(name);
    }
    return names;
  } catch (const YAML::Exception& error) {
    fail(ErrorKind::Model, "{} is no list of class names ({}); give them with --names A,B", what, error.msg);
  }
}

}  // namespace fragsight::nn
