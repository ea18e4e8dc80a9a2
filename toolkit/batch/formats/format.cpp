#include "toolkit/batch/formats/format.hpp"

#include "passes/core/skeleton.hpp"

namespace fragsight::batch {
namespace {

cv::Rect2d rounded(const cv::Rect2d& box) {
  return {hundredths(box.x), hundredths(box.y), hundredths(box.width), hundredths(box.height)};
}

cv::Vec4d fourNumbers(const Value& value) {
  const auto& numbers = std::get<Numbers>(value);
  return {numbers.at(0), numbers.at(1), numbers.at(2), numbers.at(3)};
}

std::optional<cv::Rect2d> boxOf(const Record& record, const Schema& schema) {
  if (const Value& value = schema.withRole(record, Field::Role::Box); !isEmpty(value)) {
    const cv::Vec4d box = fourNumbers(value);
    return cv::Rect2d(box[0], box[1], box[2], box[3]);
  }
  const Value& segment = schema.withRole(record, Field::Role::Segment);
  if (isEmpty(segment)) return std::nullopt;
  const cv::Vec4d ends = fourNumbers(segment);
  const double width = numberOf(schema.withRole(record, Field::Role::Width));
  const cv::Rect2d axis(cv::Point2d(ends[0], ends[1]), cv::Point2d(ends[2], ends[3]));
  const cv::Point2d margin = cv::Point2d(axis.height, axis.width) * width / 2 / std::hypot(axis.width, axis.height);
  return rounded({axis.tl() - margin, axis.br() + margin});
}

}  // namespace

std::vector<ScoredBox> boxesOf(const Line& line, const Schema& schema) {
  std::vector<ScoredBox> boxes;
  for (const Record& record : line.records) {
    const std::optional<cv::Rect2d> box = boxOf(record, schema);
    if (!box) continue;
    ScoredBox& found = boxes.emplace_back(ScoredBox{*box, 1});
    if (const Value& score = schema.withRole(record, Field::Role::Score); !isEmpty(score))
      found.score = numberOf(score);
    if (const Value& id = schema.withRole(record, Field::Role::Id); !isEmpty(id))
      found.id = static_cast<int>(numberOf(id));
    if (const Value& id = schema.withRole(record, Field::Role::ClassId); !isEmpty(id))
      found.classId = static_cast<int>(numberOf(id));
    if (Value points = schema.withRole(record, Field::Role::Landmarks); !isEmpty(points))
      found.landmarks = std::get<Numbers>(std::move(points));
    if (Value points = schema.withRole(record, Field::Role::Keypoints); !isEmpty(points))
      found.keypoints = std::get<Numbers>(std::move(points));
  }
  return boxes;
}

Numbers labelledKeypoints(Numbers keypoints, cv::Size frame) {
  for (auto point = std::span(keypoints); !point.empty(); point = point.subspan(3)) {
    point[2] = point[2] >= kSureKeypoint ? 2 : 1;
    if (!cv::Rect2d({}, cv::Size2d(frame)).contains(cv::Point2d(point[0], point[1])))
      std::ranges::fill(point.first(3), 0);
  }
  return keypoints;
}

std::vector<ScoredBox> boxesInFrame(const Line& line, const Schema& schema) {
  std::vector<ScoredBox> boxes = boxesOf(line, schema);
  for (ScoredBox& found : boxes) found.box = rounded(found.box & cv::Rect2d({}, cv::Size2d(line.size)));
  std::erase_if(boxes, [](const ScoredBox& found) { return found.box.empty(); });
  return boxes;
}

}  // namespace fragsight::batch
