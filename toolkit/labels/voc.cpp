#include <pugixml.hpp>

#include "engine/fail.hpp"
#include "toolkit/labels/formats.hpp"
#include "toolkit/labels/shapes.hpp"
#include "toolkit/labels/text.hpp"

namespace fragsight::labels {
namespace {

Label labelFrom(const pugi::xml_node& object, std::string origin) {
  Label label(std::move(origin));
  label.className = trimmed(object.child_value("name"));
  if (flagIn(object.child_value("difficult")).value_or(false)) label.role = BoxRole::Ignored;
  const auto side = [&](const char* name) {
    const auto number = numberIn(object.child("bndbox").child_value(name));
    if (!number && label.problem.empty()) label.problem = fmt::format("its <bndbox> has no number in <{}>", name);
    return number.value_or(0);
  };
  const cv::Rect2d between(cv::Point2d{side("xmin"), side("ymin")}, cv::Point2d{side("xmax"), side("ymax")});
  // VOC counts pixels from 1, and both corners are in the box.
  label.box = between - cv::Point2d(1, 1) + cv::Size2d(1, 1);
  // CVAT writes a rectangle as it was before it was turned.
  for (const pugi::xml_node& attribute : object.child("attributes").children("attribute")) {
    if (trimmed(attribute.child_value("name")) == "rotation")
      label.box = boxAroundTurned(label.box, numberIn(attribute.child_value("value")).value_or(0));
  }
  return label;
}

}  // namespace

ImageLabels readVoc(const pugi::xml_node& root, const std::string& file) {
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
