#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "toolkit/batch/formats/format.hpp"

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

/// The column's part of a value.
struct Cell {
  const Column& column;

  std::string operator()(double number) const { return std::isfinite(number) ? Json(number).dump() : ""; }
  std::string operator()(bool flag) const { return flag ? "true" : "false"; }
  std::string operator()(std::int64_t whole) const { return std::to_string(whole); }
  std::string operator()(const std::string& text) const { return textCell(text); }
  std::string operator()(const Numbers& numbers) const { return (*this)(numbers.at(column.part)); }
  std::string operator()(const auto& /*other*/) const { return {}; }

  std::string operator()(const NamedNumbers& numbers) const {
    const auto found = std::ranges::find(numbers, column.key, &NamedNumbers::value_type::first);
    return found == numbers.end() ? "" : (*this)(found->second);
  }

  std::string operator()(const TextureValues& textures) const {
    const auto found = std::ranges::find(textures, column.key, &TextureValue::name);
    return found == textures.end() ? "" : (*this)(found->mean);
  }
};

class Csv : public Format {
 public:
  explicit Csv(const FormatContext& context)
      : text_(context.text),
        columns_(context.task.columns),
        timed_(context.inputs.count(media::Source::Kind::Image) < context.inputs.size()) {
    for (const Column& column : columns_) fields_.push_back(context.task.schema().indexOf(column.field));
    addRow("source,frame,image_width,image_height,", timed_ ? "error,time" : "error",
           [&](std::size_t i) { return textCell(columns_[i].header); });
  }

  void add(std::size_t /*source*/, const Line& line) override {
    const std::string frame =
        line.error.empty() ? fmt::format("{},{},{}", line.frame, line.size.width, line.size.height) : ",,";
    const std::string start = fmt::format("{},{},", textCell(line.source), frame);
    std::string end = textCell(line.error);
    if (timed_) end += fmt::format(",{}", line.time ? Json(*line.time).dump() : "");
    if (line.records.empty()) addRow(start, end, [](std::size_t /*i*/) { return std::string(); });
    for (const Record& record : line.records) {
      addRow(start, end, [&](std::size_t i) {
        return fields_[i] < record.size() ? std::visit(Cell{columns_[i]}, record[fields_[i]]) : std::string();
      });
    }
  }

 private:
  template <typename CellAt>
  void addRow(std::string_view start, std::string_view end, CellAt cellAt) {
    text_ += start;
    std::size_t i = 0;
    for (; i < columns_.size() && !columns_[i].last; ++i) text_ += cellAt(i) + ',';
    text_ += end;
    for (; i < columns_.size(); ++i) (text_ += ',') += cellAt(i);
    text_ += '\n';
  }

  std::string& text_;
  const std::vector<Column>& columns_;
  bool timed_;
  std::vector<std::size_t> fields_;  ///< They are each column's, or past the end for one that stays empty.
};

}  // namespace

std::unique_ptr<Format> makeCsv(const FormatContext& context) { return std::make_unique<Csv>(context); }

}  // namespace fragsight::batch
