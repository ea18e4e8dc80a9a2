#include <map>

#include "engine/fail.hpp"
#include "toolkit/labels/formats.hpp"
#include "toolkit/labels/json.hpp"
#include "toolkit/labels/run_lengths.hpp"
#include "toolkit/labels/shapes.hpp"
#include "toolkit/labels/text.hpp"

namespace fragsight::labels {
namespace {

using nlohmann::json;

std::optional<Runs> runsOf(const json& counts) {
  if (counts.is_string()) return decompressRuns(counts.get_ref<const std::string&>());
  if (!counts.is_array()) return std::nullopt;
  constexpr double kLongestRun = 1e15;
  Runs runs;
  for (const json& count : counts) {
    if (!count.is_number() || std::abs(count.get<double>()) > kLongestRun) return std::nullopt;
    runs.push_back(count.get<std::int64_t>());
  }
  return runs;
}

void readCocoMask(const json& mask, cv::Size image, Label& label) {
  const json& sides = fieldOf(mask, "size");
  const bool sized = sides.is_array() && sides.size() == 2;
  const cv::Size size = sized ? cv::Size(wholeNumberOf(sides[1]), wholeNumberOf(sides[0])) : image;
  const auto runs = runsOf(fieldOf(mask, "counts"));
  if (!runs) {
    label.problem = "its mask's counts are damaged";
  } else if (size.empty()) {
    label.problem = "its mask's size is not a height and a width from 1 to 1,000,000,000";
  } else if (!image.empty() && size != image) {
    label.problem = fmt::format("its mask is {}x{}, and its image {}x{}; a mask's size is [height, width]", size.width,
                                size.height, image.width, image.height);
  } else {
    readRuns(*runs, size, RunOrder::ByColumns, label);
  }
}

/// The corners of all of an object's polygons. Some tools leave out the list around a single one.
std::vector<double> cornersOf(const json& polygons) {
  if (auto single = numbersOf(polygons)) return std::move(*single);
  std::vector<double> corners;
  for (const json& polygon : polygons) {
    const auto numbers = numbersOf(polygon);
    if (!numbers || numbers->size() % 2 != 0) return {};
    corners.insert(corners.end(), numbers->begin(), numbers->end());
  }
  return corners;
}

void readSegmentation(const json& segmentation, cv::Size image, Label& label) {
  if (segmentation.is_object()) return readCocoMask(segmentation, image, label);
  if (segmentation.is_array() && segmentation[0].is_object() && segmentation.size() == 1)
    return readCocoMask(segmentation[0], image, label);
  const auto box = boxAround(cornersOf(segmentation));
  if (!box) label.problem = "it has no bbox, and its segmentation is not polygons of x and y, nor a mask";
  label.box = box.value_or(cv::Rect2d());
}

/// CVAT writes a rectangle as it was before it was turned. The box around any other outline is upright already.
bool isPlainRectangle(const json& segmentation, const cv::Rect2d& box) {
  if (segmentation.is_object()) return segmentation.empty();
  const auto isAtEnd = [](double value, double start, double length) {
    return std::abs(value - start) < 1 || std::abs(value - start - length) < 1;
  };
  const std::vector<double> corners = cornersOf(segmentation);
  for (std::size_t i = 0; i + 1 < corners.size(); i += 2) {
    if (!isAtEnd(corners[i], box.x, box.width) || !isAtEnd(corners[i + 1], box.y, box.height)) return false;
  }
  return true;
}

void readCocoShape(const json& annotation, cv::Size image, Label& label) {
  const json& box = fieldOf(annotation, "bbox");
  const json& segmentation = fieldOf(annotation, "segmentation");
  const std::vector<double> values = numbersOf(box).value_or(std::vector<double>());
  const bool four = box.size() == 4 && values.size() == 4;
  const bool blank = four ? values[2] == 0 && values[3] == 0 : values.empty() && (box.empty() || box.is_string());
  if (blank && !segmentation.empty()) return readSegmentation(segmentation, image, label);
  if (!four) {
    label.problem = box.empty() ? "it has neither a bbox nor a segmentation" : "its bbox is not four numbers";
    return;
  }
  label.box = {values[0], values[1], values[2], values[3]};
  const double degrees = numberIn(textOf(fieldOf(fieldOf(annotation, "attributes"), "rotation"))).value_or(0);
  if (degrees != 0 && isPlainRectangle(segmentation, label.box)) label.box = boxAroundTurned(label.box, degrees);
}

}  // namespace

std::vector<ImageLabels> readCoco(const json& root, const std::string& file) {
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
    Label label(id.empty() ? fmt::format("{}, entry {} of 'annotations'", file, count)
                           : fmt::format("{}, annotation {}", file, id));
    ++count;
    if (isSet(fieldOf(annotation, "ignore"))) label.role = BoxRole::Ignored;
    if (isSet(fieldOf(annotation, "iscrowd"))) label.role = BoxRole::Crowd;
    label.classNumber = textOf(fieldOf(annotation, "category_id"));
    label.className = classes[label.classNumber].empty() ? label.classNumber : classes[label.classNumber];
    const std::string imageId = textOf(fieldOf(annotation, "image_id"));
    const auto [place, unknown] = places.emplace(imageId, images.size());
    if (unknown) images.push_back({.name = fmt::format("(image_id {})", imageId), .origin = label.origin});
    readCocoShape(annotation, images[place->second].recordedSize, label);
    images[place->second].labels.push_back(std::move(label));
  }
  return images;
}

}  // namespace fragsight::labels
