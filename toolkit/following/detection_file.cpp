#include "toolkit/following/detection_file.hpp"

#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <utility>

#include "engine/fail.hpp"
#include "passes/core/value.hpp"
#include "toolkit/labels/table.hpp"
#include "toolkit/labels/text.hpp"

namespace fragsight::following {
namespace {

using OrderedJson = nlohmann::ordered_json;

/// The lines of a text that are not blank, with any kind of line end.
class TextLines {
 public:
  explicit TextLines(const std::string& path) : name_(path == "-" ? "the standard input" : path) {
    if (path == "-") return;
    file_.open(path, std::ios::binary);
    if (!file_ || std::filesystem::is_directory(path))
      fail(ErrorKind::File, "cannot read {}: {}", path, std::generic_category().message(file_ ? EISDIR : errno));
  }

  bool next(std::string& line) {
    constexpr std::size_t kMaxLength = 50'000'000;
    std::streambuf& bytes = *(file_.is_open() ? file_.rdbuf() : std::cin.rdbuf());
    for (line.clear(); trimmed(line).empty();) {
      int letter = bytes.sbumpc();
      if (letter == '\n' && std::exchange(afterReturn_, false)) letter = bytes.sbumpc();
      if (letter == EOF) return false;
      for (line.clear(); letter != EOF && letter != '\n' && letter != '\r'; letter = bytes.sbumpc()) {
        if (letter == 0 || line.size() > kMaxLength)
          fail(ErrorKind::File, "{} is UTF-16 or not text; it takes detections, saved as UTF-8", name_);
        line += static_cast<char>(letter);
      }
      afterReturn_ = letter == '\r';
      if (++number_ == 1) line = std::string(withoutByteOrderMark(line));
    }
    return true;
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string origin() const { return fmt::format("{}, line {}", name_, number_); }

 private:
  std::string name_;
  std::ifstream file_;
  std::int64_t number_ = 0;
  bool afterReturn_ = false;
};

struct MotRow {
  std::int64_t frame;
  std::array<double, 4> box;
  double score;
};

Names cellsOf(const std::string& line) {
  std::size_t first = line.find_first_of(";\t");
  if (first == std::string::npos) first = line.find(',');
  const char separator = first == std::string::npos ? ' ' : line[first];
  const std::vector<labels::Row> rows = labels::readRows(line, separator);
  Names cells = rows.empty() ? Names() : rows.front().cells;
  if (separator == ' ') std::erase(cells, "");
  return cells;
}

class MotRows {
 public:
  MotRows(TextLines& lines, std::string first) : lines_(lines), line_(std::move(first)) {}

  std::optional<MotRow> next() {
    while (!line_.empty() || lines_.next(line_)) {
      const Names cells = cellsOf(std::exchange(line_, {}));
      if (cells.empty()) continue;
      if (std::exchange(started_, true) || labels::numberIn(cells[0])) return rowOf(cells);
      started_ = false;
      checkHeading(cells);
    }
    if (!started_) refuse(lines_.name() + " has no row that can be read");
    return std::nullopt;
  }

 private:
  [[noreturn]] static void refuse(const std::string& problem) {
    fail(ErrorKind::File, "{}; it takes fragsight's JSON Lines, or rows of frame,id,left,top,width,height,score",
         problem);
  }

  /// Titles and a header may come first. A header must not name other columns.
  void checkHeading(const Names& cells) {
    constexpr int kMaxHeadings = 20;
    const auto names = [&](std::size_t column, std::string_view word) {
      return lowerCased(cells[column]).find(word) != std::string::npos;
    };
    if (cells.size() >= 6 && names(0, "frame") && !(names(4, "w") && names(5, "h")))
      refuse(lines_.origin() + " names other columns");
    if (++headings_ > kMaxHeadings) refuse(lines_.name() + " has no row that can be read at its start");
  }

  [[nodiscard]] MotRow rowOf(const Names& cells) const {
    constexpr double kLastFrame = 1e9;
    std::array<double, 7> numbers{0, 0, 0, 0, 0, 0, -1};
    if (cells.size() < 6) refuse(lines_.origin() + " is cut short");
    for (std::size_t i = 0; i < std::min(cells.size(), numbers.size()); ++i) {
      const std::optional<double> number = labels::numberIn(cells[i]);
      if (!number && i != 1)
        refuse(fmt::format("{} has '{}' for a number", lines_.origin(), asText(cells[i].substr(0, 40))));
      numbers[i] = number.value_or(-1);
    }
    const auto [frame, id, left, top, width, height, score] = numbers;
    if (frame < 0 || frame > kLastFrame || frame != std::floor(frame))
      refuse(lines_.origin() + " does not start with a frame's number");
    if (width < 0 || height < 0) refuse(lines_.origin() + " has a negative size");
    // The format counts pixels from 1, and has -1 for no score.
    const auto fromZero = [](double place) { return std::round((place - 1) * 1e6) / 1e6; };
    return {static_cast<std::int64_t>(frame), {fromZero(left), fromZero(top), width, height}, score == -1 ? 1 : score};
  }

  TextLines& lines_;
  std::string line_;
  bool started_ = false;
  int headings_ = 0;
};

/// Frames without a row become lines without detections, since objects go unseen in them.
void takeFrames(const DetectionFile& file, const std::string& name,
                const std::function<std::optional<MotRow>()>& next) {
  constexpr std::int64_t kMaxGap = 100'000;
  std::optional<MotRow> row = next();
  const std::int64_t first = row && row->frame == 0 ? 0 : 1;
  for (std::int64_t frame = first; row; ++frame) {
    if (row->frame < frame)
      fail(ErrorKind::File, "{} goes back to frame {}; sort it by frames, or give it as a file", name, row->frame);
    if (row->frame - frame > kMaxGap) frame = row->frame;
    OrderedJson line{{"source", asText(file.path)}, {"frame", frame - first}, {"detections", OrderedJson::array()}};
    for (; row && row->frame == frame; row = next())
      line["detections"].push_back({{"box", row->box}, {"score", row->score}});
    if (first == 0) line["mot_frame"] = frame;
    if (!file.take(line, fmt::format("{}, frame {}", name, frame))) return;
  }
}

bool isInOrder(const std::string& path) {
  TextLines lines(path);
  MotRows rows(lines, {});
  for (std::int64_t last = 0; const std::optional<MotRow> row = rows.next();) {
    if (row->frame < std::exchange(last, row->frame)) return false;
  }
  return true;
}

void readMot(const DetectionFile& file, TextLines& lines, std::string first) {
  MotRows rows(lines, std::move(first));
  const bool streams = file.path == "-" || !std::filesystem::is_regular_file(file.path) || isInOrder(file.path);
  std::vector<MotRow> all;
  while (const std::optional<MotRow> row = streams ? std::nullopt : rows.next()) all.push_back(*row);
  std::ranges::stable_sort(all, {}, &MotRow::frame);
  file.begin(true);
  if (streams) return takeFrames(file, lines.name(), [&] { return rows.next(); });
  takeFrames(file, lines.name(),
             [&, i = std::size_t{0}]() mutable { return i < all.size() ? std::optional(all[i++]) : std::nullopt; });
}

}  // namespace

void readDetections(const DetectionFile& file) {
  TextLines lines(file.path);
  std::string text;
  // A video in which nothing was found has no rows.
  if (!lines.next(text)) return file.begin(true);
  if (!trimmed(text).starts_with('{')) return readMot(file, lines, std::move(text));
  for (bool first = true; first || lines.next(text); first = false) {
    OrderedJson line = OrderedJson::parse(text, nullptr, false);
    if (!line.is_object() || !(line.contains("detections") || line.contains("error")))
      fail(ErrorKind::File, R"({} is not a line of results, with "detections"; give JSON Lines, one frame to a line)",
           lines.origin());
    if (first) file.begin(false);
    if (!file.take(line, lines.origin())) return;
  }
}

}  // namespace fragsight::following
