#include "passes/objects/description.hpp"

#include <iomanip>
#include <ranges>
#include <sstream>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "passes/common/whole_file.hpp"
#include "passes/core/skeleton.hpp"
#include "passes/nn/metadata.hpp"

namespace fragsight {
namespace {

void addParts(Names& parts, const std::string& text, char separator) {
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!trimmed(part).empty()) parts.emplace_back(trimmed(part));
  }
}

/// A spreadsheet quotes a cell that has a comma, and may have each class's number in a column before its name.
Names namesInRows(Names rows, const std::string& file) {
  const auto numberLength = [](const std::string& row) {
    const std::size_t end = row.find_first_not_of("0123456789");
    return end > 0 && end != std::string::npos && std::string_view(",;:\t").find(row[end]) != std::string_view::npos
               ? end
               : 0;
  };
  if (numberLength(rows.back()) > 0) {
    rows.erase(rows.begin(), std::ranges::find_if(rows, numberLength));  // These are a title and a header.
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].substr(0, numberLength(rows[i])) != std::to_string(i))
        fail(ErrorKind::File, "{} must number its classes 0, 1, 2 and so on, or have their names alone", file);
      rows[i] = trimmed(rows[i].substr(numberLength(rows[i]) + 1));
    }
  }
  for (std::string& row : rows) {
    if (row.starts_with('"')) std::istringstream(row) >> std::quoted(row);
  }
  return rows;
}

Names namesInFile(const std::filesystem::path& file) {
  const std::string text = withPlainLines(readWholeFile(file, 4));
  if (text.find('\0') != std::string::npos || asText(text) != text)
    fail(ErrorKind::File, "{} is not text in UTF-8; save it so", file.string());
  const std::string type = lowerCased(file.extension().string());
  if (type == ".yaml" || type == ".yml" || type == ".json") return nn::namesInYaml(text, file.string());
  Names lines;
  addParts(lines, text, '\n');
  if (lines.empty()) fail(ErrorKind::File, "{} names no class", file.string());
  if (lines.size() == 1 && !lines[0].starts_with('"')) return std::get<Names>(parseClasses(lines));
  return namesInRows(std::move(lines), file.string());
}

/// The first class is green, like every other detector's boxes.
cv::Scalar colourOfClass(int id) {
  static const std::array<cv::Scalar, 8> kColours{kGreen,  {255, 190, 40}, {60, 170, 255},  {230, 120, 255},
                                                  kYellow, {230, 240, 80}, {130, 130, 255}, {255, 160, 170}};
  return kColours[id % kColours.size()];
}

/// The body's own left is orange, its right is blue, and what joins them is yellow.
void addSkeleton(Drawing& drawing, std::span<const Keypoint> keypoints) {
  const auto sideOf = [](int keypoint) { return keypoint == 0 ? 0 : 2 - (keypoint % 2); };
  const std::array<cv::Scalar, 3> colours{kYellow, {40, 150, 255}, {255, 190, 40}};
  for (const auto& [from, to] : kBones) {
    if (std::min(keypoints[from].score, keypoints[to].score) < kSureKeypoint) continue;
    const cv::Scalar& colour = colours[sideOf(from) == sideOf(to) ? sideOf(from) : 0];
    drawing.emplace_back(Polyline{{keypoints[from].position, keypoints[to].position}, colour, false});
  }
  for (int i = 0; i < std::ssize(keypoints); ++i) {
    if (keypoints[i].score >= kSureKeypoint) drawing.emplace_back(Dot{keypoints[i].position, colours[sideOf(i)]});
  }
}

}  // namespace

Value parseClasses(const Names& typed) {
  Names names;
  for (const std::string& list : typed) addParts(names, list, ',');
  if (names.empty()) fail(ErrorKind::Argument, "the list of classes is empty; write it as person,car");
  return names;
}

Value parseNames(const Names& typed) {
  const std::filesystem::path file = typed.back();
  const std::string type = lowerCased(file.extension().string());
  std::error_code missing;
  const bool isFile = is_regular_file(file, missing) || type == ".txt" || type == ".yaml" || type == ".names";
  return typed.size() == 1 && isFile ? Value(namesInFile(file)) : parseClasses(typed);
}

Schema objectSchema(Schema schema, const Member<DetectedObject>& points) {
  return described<DetectedObject>(
      std::move(schema), {{boxField(), &DetectedObject::box},
                          {scoreField(), &DetectedObject::score},
                          {{"class", Field::Type::Text}, &DetectedObject::className},
                          {{"class_id", Field::Type::Integer, Field::Role::ClassId}, &DetectedObject::classId},
                          points});
}

Drawing drawObjects(const Result& result, cv::Size /*picture*/) {
  Drawing drawing;
  // The worst come first, so that the best lie on top.
  for (const auto& [box, score, id, name, keypoints] : result.items<DetectedObject>() | std::views::reverse) {
    Label& label = addScoredBox(drawing, box, score, colourOfClass(std::max(id, 0)));
    label.text = fmt::format("{} {}", name, label.text);
    if (keypoints.size() == kKeypointNames.size()) addSkeleton(drawing, keypoints);
    if (keypoints.size() != kLandmarkNames.size()) continue;
    for (const Keypoint& landmark : keypoints) drawing.emplace_back(Dot{landmark.position, kYellow});
  }
  return drawing;
}

std::vector<Column> pointColumns(const std::string& field, std::span<const std::string_view> points,
                                 const Names& coordinates) {
  std::vector<Column> columns;
  for (const std::string_view point : points) {
    for (const std::string& coordinate : coordinates)
      columns.push_back({fmt::format("{}_{}", point, coordinate), field, {}, columns.size()});
  }
  return columns;
}

}  // namespace fragsight
