#include "toolkit/evaluation/json_lines.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "engine/fail.hpp"
#include "toolkit/labels/text.hpp"

namespace fragsight::evaluation {
namespace {

using nlohmann::json;

constexpr const char* kWanted = "eval needs what `detect`, `people` or `faces` writes with --format jsonl";

ImageDetections resultFrom(const json& record) {
  ImageDetections result{
      record.at("source"), record.value("frame", 0), {record.value("width", 0), record.value("height", 0)}};
  if (record.contains("error")) {
    result.error = record["error"];
    return result;
  }
  for (const json& detection : record.at("detections").get_ref<const json::array_t&>()) {
    const std::array<double, 4> box = detection.at("box");
    result.detections.push_back(
        {{box[0], box[1], box[2], box[3]}, detection.at("score"), detection.value("class", "")});
    if (detection.contains("class_id")) result.detections.back().classId = detection["class_id"].get<int>();
  }
  return result;
}

}  // namespace

std::vector<ImageDetections> readResults(std::istream& lines, const std::string& name) {
  std::vector<ImageDetections> results;
  std::set<std::pair<std::string, int>> seen;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (trimmed(line).empty()) continue;
    if (line.find('\0') != std::string::npos) fail(ErrorKind::File, "{} is UTF-16 or not text; save it as UTF-8", name);
    try {
      results.push_back(resultFrom(json::parse(line)));
    } catch (const json::exception&) {
      if (results.empty()) fail(ErrorKind::File, "{}, line {} is not a result; {}", name, number, kWanted);
      fail(ErrorKind::File, "{}, line {} is cut short or damaged; if its run was stopped, finish that first", name,
           number);
    }
    const ImageDetections& result = results.back();
    if (result.error.empty() && !seen.emplace(result.source, result.frame).second)
      fail(ErrorKind::File, "{}, line {}: {} has a result already; score one run at a time", name, number,
           result.source);
  }
  if (results.empty()) fail(ErrorKind::File, "there are no results in {}; {}", name, kWanted);
  return results;
}

std::string toJson(const Evaluation& scores) {
  constexpr int kFewFalse = 8;
  const DetectionCurve& curve = scores.curve;
  const CurvePoint all = curve.points().empty() ? CurvePoint{} : curve.points().back();
  const auto few = curve.lastPointWithin(kFewFalse);
  const auto suggestion = curve.suggestThreshold();
  const ThresholdSuggestion best = suggestion.value_or(ThresholdSuggestion{});
  const auto figure = [](double value, bool exists = true, int decimals = 4) {
    return exists ? fmt::format("{:.{}f}", value, decimals) : "null";
  };
  std::string classes;
  for (const auto& [name, own] : scores.classes) {
    classes += fmt::format(R"({}{}:{{"ap":{},"ap50":{},"ap75":{},"objects":{}}})", classes.empty() ? "" : ",",
                           json(name).dump(-1, ' ', false, json::error_handler_t::replace), figure(own.ap),
                           figure(own.ap50), figure(own.ap75), own.objects);
  }
  const bool suggested = suggestion.has_value();
  const std::vector<std::pair<const char*, std::string>> fields{
      {"ap", figure(curve.averagePrecision())},
      {"log_average_miss_rate", figure(curve.logAverageMissRate())},
      {"suggested_threshold", figure(best.threshold, suggested, 5)},
      {"recall_at_suggested", figure(curve.recall(best.point), suggested)},
      {"precision_at_suggested", figure(best.point.precision(), suggested)},
      {"recall_at_8_false", figure(few ? curve.recall(*few) : 0)},
      {"threshold_at_8_false", figure(few ? few->score : 0, few.has_value())},
      {"recall", figure(curve.recall(all))},
      {"false_positives", std::to_string(all.falsePositives)},
      {"objects", std::to_string(curve.objects())},
      {"images", std::to_string(curve.images())},
      {"images_without_result", std::to_string(scores.imagesWithoutResult)},
      {"images_without_truth", std::to_string(scores.imagesWithoutTruth)},
      {"images_failed", std::to_string(scores.imagesFailed)},
      {"map", figure(scores.coco.ap)},
      {"map50", figure(scores.coco.ap50)},
      {"map75", figure(scores.coco.ap75)},
      {"classes", fmt::format("{{{}}}", classes)}};
  std::string line;
  for (const auto& [name, value] : fields) line += fmt::format(R"({}"{}":{})", line.empty() ? '{' : ',', name, value);
  return line + '}';
}

}  // namespace fragsight::evaluation
