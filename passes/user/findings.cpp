#include "passes/user/findings.hpp"

namespace fragsight::user {
namespace {

const Schema& pointSchema() {
  static const Schema kSchema = described<ShaderItem>(
      {.type = "ListedPoint"}, {{{.name = "point", .type = Field::Type::Tuple, .parts = {"x", "y"}},
                                 [](const ShaderItem& item) {
                                   return Numbers{item.box.x, item.box.y};
                                 }},
                                {{"score", Field::Type::Number, Field::Role::Score}, &ShaderItem::score}});
  return kSchema;
}

void takeField(const Field& field, const Value& value, ShaderItem& item) {
  using enum Field::Role;
  if (const auto* numbers = std::get_if<Numbers>(&value)) {
    const Numbers& n = *numbers;
    if (field.role == Box) item.box = cv::Rect2d(n[0], n[1], n[2], n[3]);
    if (field.role == Segment) item.box = cv::Rect2d(cv::Point2d(n[0], n[1]), cv::Point2d(n[2], n[3]));
  }
  if (field.role == Score) item.score = static_cast<float>(numberOf(value));
  if (field.role == ClassId || field.role == Id) item.classId = static_cast<int>(numberOf(value));
  if (field.name == "class" || field.name == "label") item.label = std::get<std::string>(value);
  if (const auto* scores = std::get_if<NamedNumbers>(&value); scores != nullptr && !scores->empty()) {
    const auto best = std::ranges::max_element(*scores, {}, &NamedNumbers::value_type::second);
    item.classId = static_cast<int>(best - scores->begin());
    item.score = static_cast<float>(best->second);
  }
}

}  // namespace

std::vector<ShaderItem> itemsOf(const StageValue& stage) {
  if (stage.schema == &pointSchema()) return stage.result->items<ShaderItem>();
  std::vector<ShaderItem> items;
  for (const Record& record : stage.schema->records(*stage.result, Schema::Purpose::File)) {
    ShaderItem& item = items.emplace_back();
    for (std::size_t i = 0; i < record.size(); ++i) {
      if (!isEmpty(record[i])) takeField(stage.schema->fields[i], record[i], item);
    }
  }
  return items;
}

cv::Mat listTexels(const std::vector<ShaderItem>& items, int capacity) {
  const int length = static_cast<int>(std::min<std::size_t>(items.size(), capacity));
  cv::Mat4f texels(length + 1, 2, cv::Vec4f());
  texels(0, 0)[0] = static_cast<float>(length);
  for (int i = 0; i < length; ++i) {
    const cv::Rect2f& box = items[i].box;
    texels(i + 1, 0) = {box.x, box.y, box.width, box.height};
    texels(i + 1, 1) = {items[i].score, static_cast<float>(items[i].classId), 0, 0};
  }
  return {texels};
}

cv::Mat usedRows(const cv::Mat& list) {
  return list.rowRange(0, std::min(static_cast<int>(list.at<float>(0)) + 1, list.rows));
}

void takePoints(const cv::Mat& list, StageValue& value) {
  const cv::Mat4f texels = list;
  const auto length = static_cast<int>(texels(0, 0)[0]);
  if (length >= texels.rows) {
    fail(ErrorKind::Argument, "'{}' has {} points, and room for {}; list fewer, or raise its //!capacity", value.name,
         length, texels.rows - 1);
  }
  std::vector<ShaderItem> points;
  points.reserve(length);
  for (int row = 1; row <= length; ++row)
    points.push_back({{texels(row, 0)[0], texels(row, 0)[1], 0, 0}, texels(row, 1)[0]});
  value.schema = &pointSchema();
  value.count = points.size();
  value.result = std::make_shared<const Result>(std::move(points));
}

void drawResult(const StageResult& result, cv::Size picture, Drawing& drawing) {
  Drawing own;
  if (result.spec == nullptr) {
    for (const ShaderItem& point : itemsOf(result.value)) own.emplace_back(Dot{point.box.tl(), kYellow});
  } else if (result.spec->draw) {
    own = result.spec->draw(*result.value.result, result.seen);
  }
  const auto scale = [&](cv::Point2f& point) {
    point.x *= static_cast<float>(picture.width) / static_cast<float>(result.seen.width);
    point.y *= static_cast<float>(picture.height) / static_cast<float>(result.seen.height);
  };
  for (Shape& shape : own) {
    if (auto* line = std::get_if<Polyline>(&shape)) std::ranges::for_each(line->points, scale);
    if (auto* dot = std::get_if<Dot>(&shape)) scale(dot->centre);
    if (auto* label = std::get_if<Label>(&shape)) scale(label->anchor);
    drawing.push_back(std::move(shape));
  }
}

}  // namespace fragsight::user
