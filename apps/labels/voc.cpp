#include <algorithm>
#include <pugixml.hpp>

#include "apps/labels/formats.hpp"
#include "apps/labels/text.hpp"
#include "engine/fail.hpp"

namespace fragsight::labels {
namespace {

Label labelFrom(const pugi::xml_node& object, std::string origin) {
  Label label{.origin = std::move(origin), .className = std::string(trimmed(object.child_value("name")))};
  if (flagIn(object.child_value("difficult")).value_or(false)) label.role = Role::Ignored;
  const auto side = [&](const char* name) {
    const auto number = numberIn(object.child("bndbox").child_value(name));
    if (!number && label.problem.empty()) label.problem = fmt::format("its <bndbox> has no number in <{}>", name);
    return number.value_or(0);
  };
  const cv::Rect2d between(cv::Point2d{side("xmin"), side("ymin")}, cv::Point2d{side("xmax"), side("ymax")});
  // VOC counts pixels from 1, and both corners are in the box.
  label.box = between - cv::Point2d(1, 1) + cv::Size2d(1, 1);
  return label;
}

}  // namespace

std::optional<ImageLabels> readVoc(std::string_view text, const std::string& file) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size());
  if (!parsed) {
    const auto line = std::ranges::count(text.substr(0, parsed.offset), '\n') + 1;
    const Label lost{.origin = fmt::format("{}, line {}", file, line),
                     .problem = fmt::format("the XML is damaged ({})", parsed.description())};
    return ImageLabels{.name = {}, .origin = file, .stray = true, .labels = {lost}};
  }
  const pugi::xml_node root = document.child("annotation");
  if (!root) return std::nullopt;
  const auto side = [&](const char* name) {
    return static_cast<int>(numberIn(root.child("size").child_value(name)).value_or(0));
  };
  ImageLabels image{.name = {},
                    .origin = file,
                    .otherName = root.child_value("filename"),
                    .recordedSize = {side("width"), side("height")}};
  for (const pugi::xml_node& object : root.children("object"))
    image.labels.push_back(labelFrom(object, fmt::format("{}, object {}", file, image.labels.size() + 1)));
  return image;
}

}  // namespace fragsight::labels
