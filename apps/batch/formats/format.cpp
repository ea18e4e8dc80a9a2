#include "apps/batch/formats/format.hpp"

#include <nlohmann/json.hpp>

#include "apps/batch/rounding.hpp"

namespace fragsight::batch {
namespace {

cv::Rect2d boxOf(const Json& object) {
  if (object.contains("box")) {
    const std::array<double, 4> box = object["box"];
    return {box[0], box[1], box[2], box[3]};
  }
  const std::array<double, 4> ends = object.at("segment");
  const cv::Rect2d axis(cv::Point2d(ends[0], ends[1]), cv::Point2d(ends[2], ends[3]));
  const cv::Point2d margin =
      cv::Point2d(axis.height, axis.width) * object.at("width").get<double>() / 2 / std::hypot(axis.width, axis.height);
  return {axis.tl() - margin, axis.br() + margin};
}

cv::Rect2d rounded(const cv::Rect2d& box) {
  return {hundredths(box.x), hundredths(box.y), hundredths(box.width), hundredths(box.height)};
}

}  // namespace

std::string jsonText(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

std::vector<ScoredBox> boxesOf(const Json& line) {
  std::vector<ScoredBox> boxes;
  if (line.contains("detections")) {
    for (const Json& detection : line["detections"])
      boxes.push_back({rounded(boxOf(detection)), detection.at("score")});
  } else if (line.contains("box") && !line["box"].is_null()) {
    boxes.push_back({boxOf(line), line.at("confidence"), line.at("id").get<int>()});
  }
  return boxes;
}

std::vector<ScoredBox> boxesInFrame(const Json& line) {
  std::vector<ScoredBox> boxes = boxesOf(line);
  for (ScoredBox& found : boxes) found.box = rounded(found.box & cv::Rect2d(0, 0, line.at("width"), line.at("height")));
  std::erase_if(boxes, [](const ScoredBox& found) { return found.box.empty(); });
  return boxes;
}

}  // namespace fragsight::batch
