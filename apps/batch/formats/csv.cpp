#include <nlohmann/json.hpp>

#include "apps/batch/formats/format.hpp"

namespace fragsight::batch {
namespace {

/// As RFC 4180 has it, and with an apostrophe before what a spreadsheet would take for a formula.
std::string textCell(const std::string& raw) {
  // By way of JSON, so that a message gives the same bytes now as from the journal.
  std::string text = Json::parse(jsonText(raw));
  const bool formula = text.find_first_of("=+-@\t\r") == 0;
  if (!formula && text.find_first_of("\",;\t\r\n") == std::string::npos && !text.starts_with(' ')) return text;
  std::string cell = formula ? "\"'" : "\"";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

std::string cellAt(const Json& object, const Json::json_pointer& pointer) {
  if (!object.contains(pointer)) return {};
  const Json& value = object[pointer];
  if (value.is_string()) return textCell(value);
  return value.is_null() ? "" : value.dump();
}

class Csv : public Format {
 public:
  explicit Csv(const FormatContext& context) : text_(context.text) {
    text_ += "source,frame,image_width,image_height,";
    for (const Column& column : context.pipeline.columns) {
      text_ += textCell(column.header) + ',';
      columns_.emplace_back(column.pointer);
    }
    text_ += "error\n";
  }

  void add(std::size_t /*source*/, const Json& line) override {
    std::string start;
    for (const char* field : {"/source", "/frame", "/width", "/height"})
      start += cellAt(line, Json::json_pointer(field)) + ',';
    const std::string end = cellAt(line, Json::json_pointer("/error")) + '\n';
    const auto addRow = [&](const Json& object) {
      text_ += start;
      for (const Json::json_pointer& column : columns_) text_ += cellAt(object, column) + ',';
      text_ += end;
    };
    const auto detections = line.find("detections");
    if (detections == line.end()) return addRow(line);
    if (detections->empty()) addRow(Json::object());
    for (const Json& detection : *detections) addRow(detection);
  }

 private:
  std::string& text_;
  std::vector<Json::json_pointer> columns_;
};

}  // namespace

std::unique_ptr<Format> makeCsv(const FormatContext& context) { return std::make_unique<Csv>(context); }

}  // namespace fragsight::batch
