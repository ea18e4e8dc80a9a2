#include <map>
#include <nlohmann/json.hpp>

#include "apps/labels/formats.hpp"
#include "apps/labels/text.hpp"
#include "engine/fail.hpp"

namespace fragsight::labels {
namespace {

using nlohmann::json;

const json& fieldOf(const json& object, const char* key) {
  static const json kMissing;
  return object.contains(key) ? object[key] : kMissing;
}

/// Tools write ids and numbers as 7, 7.0 or "7".
std::string textOf(const json& value) {
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  if (value.is_null()) return {};
  return value.is_string() ? value.get<std::string>() : value.dump();
}

int wholeNumberOf(const json& value) { return static_cast<int>(numberIn(textOf(value)).value_or(0)); }

Label labelFrom(const json& annotation, std::string origin) {
  Label label{.origin = std::move(origin), .classNumber = textOf(fieldOf(annotation, "category_id"))};
  const auto isSet = [&](const char* key) { return flagIn(textOf(fieldOf(annotation, key))).value_or(false); };
  if (isSet("ignore")) label.role = Role::Ignored;
  if (isSet("iscrowd")) label.role = Role::Crowd;
  const json& box = fieldOf(annotation, "bbox");
  std::vector<double> values;
  for (const json& value : box) {
    if (const auto number = numberIn(textOf(value))) values.push_back(*number);
  }
  if (box.is_array() && box.size() == 4 && values.size() == 4) {
    label.box = {values[0], values[1], values[2], values[3]};
  } else {
    label.problem = "its bbox is not four numbers";
  }
  return label;
}

}  // namespace

std::vector<ImageLabels> readCoco(std::string_view text, const std::string& file) {
  json root;
  try {
    root = json::parse(text);
  } catch (const json::exception& error) {
    fail(ErrorKind::File, "{} is not one whole JSON value, as a COCO file is ({})", file, error.what());
  }
  if (!fieldOf(root, "images").is_array() || !fieldOf(root, "annotations").is_array())
    fail(ErrorKind::File, "{} is JSON but not a COCO data set, which has the lists 'images' and 'annotations'", file);

  std::vector<ImageLabels> images;
  std::map<std::string, std::size_t> places;
  for (const json& image : root["images"]) {
    const std::string id = textOf(fieldOf(image, "id"));
    const std::string name = textOf(fieldOf(image, "file_name"));
    if (id.empty() || name.empty())
      fail(ErrorKind::File, "{}: entry {} of 'images' needs an 'id' and a 'file_name'", file, images.size() + 1);
    if (!places.emplace(id, images.size()).second) fail(ErrorKind::File, "{}: two images have the id {}", file, id);
    images.push_back(
        {.name = name,
         .origin = fmt::format("{}, image {}", file, id),
         .frame = wholeNumberOf(fieldOf(image, "frame")),
         .recordedSize = {wholeNumberOf(fieldOf(image, "width")), wholeNumberOf(fieldOf(image, "height"))}});
  }
  std::map<std::string, std::string> classes;
  for (const json& category : fieldOf(root, "categories"))
    classes[textOf(fieldOf(category, "id"))] = trimmed(textOf(fieldOf(category, "name")));

  for (int count = 1; const json& annotation : root["annotations"]) {
    const std::string id = textOf(fieldOf(annotation, "id"));
    Label label = labelFrom(annotation, id.empty() ? fmt::format("{}, entry {} of 'annotations'", file, count)
                                                   : fmt::format("{}, annotation {}", file, id));
    ++count;
    label.className = classes[label.classNumber].empty() ? label.classNumber : classes[label.classNumber];
    const std::string imageId = textOf(fieldOf(annotation, "image_id"));
    const auto [place, unknown] = places.emplace(imageId, images.size());
    if (unknown) images.push_back({.name = fmt::format("(image_id {})", imageId), .origin = label.origin});
    images[place->second].labels.push_back(std::move(label));
  }
  return images;
}

}  // namespace fragsight::labels
