#include "toolkit/labels/cvat_shape.hpp"

#include <fmt/format.h>

#include "toolkit/labels/run_lengths.hpp"
#include "toolkit/labels/shapes.hpp"
#include "toolkit/labels/text.hpp"

namespace fragsight::labels {
namespace {

/// Reads a shape's attributes, and gives its label a problem for the first that it cannot.
class CvatNumbers {
 public:
  CvatNumbers(const pugi::xml_node& shape, Label& label) : shape_(shape), label_(label) {}

  [[nodiscard]] double one(const std::string& name) const { return read(shape_.attribute(name.c_str()).value(), name); }

  [[nodiscard]] std::vector<double> list(const char* name) const {
    std::vector<double> values;
    for (const std::string_view word : split(shape_.attribute(name).value(), ",;")) {
      if (!trimmed(word).empty()) values.push_back(read(word, name));
    }
    return values;
  }

  [[nodiscard]] double rotation() const {
    return trimmed(shape_.attribute("rotation").value()).empty() ? 0 : one("rotation");
  }

 private:
  [[nodiscard]] double read(std::string_view text, const std::string& name) const {
    const auto number = numberIn(text);
    if (!number && label_.problem.empty()) label_.problem = fmt::format("its {} has '{}' for a number", name, text);
    return number.value_or(0);
  }

  pugi::xml_node shape_;
  Label& label_;
};

void readCvatMask(const CvatNumbers& numbers, Label& label) {
  const std::vector<double> runs = numbers.list("rle");
  const cv::Point2d corner{numbers.one("left"), numbers.one("top")};
  const cv::Size2d size{numbers.one("width"), numbers.one("height")};
  if (!label.problem.empty()) return;
  readRuns({runs.begin(), runs.end()}, size, RunOrder::ByRows, label);
  label.box += corner;
}

std::vector<double> cuboidCorners(const CvatNumbers& numbers) {
  std::vector<double> corners;
  for (const char* corner : {"tl1", "bl1", "tr1", "br1", "tl2", "bl2", "tr2", "br2"}) {
    for (const char axis : {'x', 'y'}) corners.push_back(numbers.one(fmt::format("{}{}", axis, corner)));
  }
  return corners;
}

void readCvatOutline(const pugi::xml_node& shape, Label& label) {
  const CvatNumbers numbers(shape, label);
  const std::string_view type = shape.name();
  if (type == "box") {
    const std::array corners{numbers.one("xtl"), numbers.one("ytl"), numbers.one("xbr"), numbers.one("ybr")};
    label.box = boxAroundTurned(*boxAround(corners), numbers.rotation());
  } else if (type == "ellipse") {
    label.box = boxAroundEllipse({numbers.one("cx"), numbers.one("cy")}, {numbers.one("rx"), numbers.one("ry")},
                                 numbers.rotation());
  } else if (type == "mask") {
    readCvatMask(numbers, label);
  } else if (type == "polygon" || type == "cuboid") {
    const auto box = boxAround(type == "polygon" ? numbers.list("points") : cuboidCorners(numbers));
    if (!box) label.problem = "its points are not pairs of numbers";
    label.box = box.value_or(cv::Rect2d());
  } else if (type == "points" || type == "polyline" || type == "skeleton") {
    label.open = true;
  } else {
    label.problem = fmt::format("<{}> is an unknown shape; draw it as a rectangle or a polygon", type);
  }
}

}  // namespace

Label readCvatShape(const pugi::xml_node& shape, std::string origin) {
  Label label(std::move(origin));
  const pugi::xml_node named = shape.attribute("label").empty() ? shape.parent() : shape;
  label.className = trimmed(named.attribute("label").value());
  if (named.attribute("group_id").as_int() != 0) label.group = named.attribute("group_id").value();
  for (const pugi::xml_node& attribute : shape.children("attribute")) {
    if (!flagIn(attribute.child_value()).value_or(false)) continue;
    const std::string name = lowerCased(trimmed(attribute.attribute("name").value()));
    if (name == "difficult" || name == "ignore") label.role = BoxRole::Ignored;
    if (name == "iscrowd" || name == "is_crowd") label.role = BoxRole::Crowd;
  }
  readCvatOutline(shape, label);
  return label;
}

}  // namespace fragsight::labels
