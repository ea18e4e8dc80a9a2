#include "toolkit/batch/journal.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "engine/fail.hpp"
#include "toolkit/batch/line.hpp"

namespace fragsight::batch {
namespace {

bool isResult(const Json& line) { return line.contains("source") && line["source"].is_string(); }

void countLine(const Json& line, Segment& segment) {
  ++segment.lines;
  if (line.contains("error")) ++segment.errors;
  if (line.contains("frame") && line["frame"].is_number_integer()) segment.lastFrame = line["frame"];
}

bool isMark(const Json& line, const char* word, std::size_t size) {
  return line.is_array() && line.size() == size && line[0] == word;
}

}  // namespace

Journal::Segments Journal::scan() {
  Segments segments;
  std::unordered_map<std::uintmax_t, Segment*> open;
  std::uintmax_t current = 0;
  std::ifstream file(path_, std::ios::binary);
  for (std::string text; std::getline(file, text) && !file.eof(); bytes_ += text.size() + 1) {
    const Json line = Json::parse(text, nullptr, false);
    if (isMark(line, "begin", 3) && line[1].is_string() && line[2].is_string()) {
      current = bytes_ + text.size() + 1;
      open[current] = &(segments[line[1].get<std::string>()] = {.offset = current, .fingerprint = line[2]});
      continue;
    }
    if (isMark(line, "in", 2) && line[1].is_number_unsigned()) {
      current = line[1];
      continue;
    }
    const bool ends = isMark(line, "end", 1);
    if (!open.contains(current) || !(ends || isResult(line))) break;
    // The input may have begun again meanwhile.
    if (Segment& segment = *open[current]; segment.offset == current) {
      if (!ends) countLine(line, segment);
      segment.complete = ends;
    }
    if (ends) open.erase(current);
  }
  return segments;
}

Journal::Segments Journal::scanVersion1() {
  Segments segments;
  Segment* segment = nullptr;
  std::ifstream file(path_, std::ios::binary);
  for (std::string text; std::getline(file, text) && !file.eof(); bytes_ += text.size() + 1) {
    const Json line = Json::parse(text, nullptr, false);
    if (!isResult(line)) break;
    Segment& named = segments[line["source"].get<std::string>()];
    if (&named != segment) {
      if (segment != nullptr) segment->complete = true;
      segment = &(named = {.offset = bytes_});
    }
    countLine(line, *segment);
  }
  return segments;
}

void Journal::forEachLine(const Segment& segment, const std::function<void(const std::string&)>& visit) {
  if (segment.lines == 0) return;
  if (file_) flush();
  if (!reader_.is_open()) reader_.open(path_, std::ios::binary);
  reader_.seekg(static_cast<std::streamoff>(segment.offset));
  const std::string own = Json::array({"in", segment.offset}).dump();
  bool inside = true;
  std::string text;
  for (int lines = 0; lines < segment.lines;) {
    if (!std::getline(reader_, text)) fail(ErrorKind::File, "{} was changed during the run", path_.string());
    if (text.starts_with('[')) {
      inside = text == own;
    } else if (inside) {
      ++lines;
      visit(text);
    }
  }
}

void Journal::append(std::string_view line) {
  (waiting_ += line) += '\n';
  bytes_ += line.size() + 1;
}

Segment Journal::begin(const std::string& name, const std::string& fingerprint) {
  append(Json::array({"begin", name, fingerprint}).dump());
  current_ = bytes_;
  return {.offset = bytes_, .fingerprint = fingerprint};
}

void Journal::turnTo(const Segment& segment) {
  if (std::exchange(current_, segment.offset) != segment.offset) append(Json::array({"in", segment.offset}).dump());
}

void Journal::add(Segment& segment, std::string_view line) {
  turnTo(segment);
  append(line);
  ++segment.lines;
}

void Journal::end(const Segment& segment) {
  turnTo(segment);
  append(R"(["end"])");
}

void Journal::flush() { file_->write(std::exchange(waiting_, {})); }

}  // namespace fragsight::batch
