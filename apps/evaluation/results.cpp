#include "apps/evaluation/results.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "apps/labels/text.hpp"
#include "engine/fail.hpp"

namespace fragsight::evaluation {
namespace {

using nlohmann::json;

constexpr const char* kWanted = "eval needs what `detect`, `people` or `faces` writes with --format jsonl";

Result resultFrom(const json& record) {
  Result result{record.at("source"), record.value("frame", 0), {record.value("width", 0), record.value("height", 0)}};
  if (record.contains("error")) {
    result.error = record["error"];
    return result;
  }
  for (const json& detection : record.at("detections").get_ref<const json::array_t&>()) {
    const std::array<double, 4> box = detection.at("box");
    result.found.push_back({{box[0], box[1], box[2], box[3]}, detection.at("score")});
  }
  return result;
}

}  // namespace

std::vector<Result> readResults(std::istream& lines, const std::string& name) {
  std::vector<Result> results;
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
    const Result& result = results.back();
    if (result.error.empty() && !seen.emplace(result.source, result.frame).second)
      fail(ErrorKind::File, "{}, line {}: {} has a result already; score one run at a time", name, number,
           result.source);
  }
  if (results.empty()) fail(ErrorKind::File, "there are no results in {}; {}", name, kWanted);
  return results;
}

}  // namespace fragsight::evaluation
