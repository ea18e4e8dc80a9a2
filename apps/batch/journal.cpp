#include "apps/batch/journal.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

#include "apps/batch/progress.hpp"
#include "engine/fail.hpp"
#include "passes/common/whole_file.hpp"

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;

constexpr int kVersion = 1;
constexpr const char* kStartOver = "run it as before, or without --resume to start over";

/// FNV-1a, which unlike std::hash is the same in every build.
class Digest {
 public:
  void add(std::string_view bytes) {
    for (const unsigned char byte : bytes) value_ = (value_ ^ byte) * 0x100000001B3;
  }
  [[nodiscard]] std::string text() const { return fmt::format("{:016x}", value_); }

 private:
  std::uint64_t value_ = 0xCBF29CE484222325;
};

fs::path hiddenBeside(const Settings& settings, const char* extension) {
  const fs::path output = fs::weakly_canonical(fs::absolute(settings.output));
  if (settings.format == ResultFormat::Yolo)
    return output / fmt::format(".shard-{}-of-{}{}", settings.shard.index, settings.shard.count, extension);
  return output.parent_path() / fmt::format(".{}{}", output.filename().string(), extension);
}

std::uintmax_t sizeOf(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(file, error);
  return error ? 0 : size;
}

std::string checksumOf(const fs::path& path) {
  Digest digest;
  std::ifstream file(fs::is_regular_file(path) ? path : fs::path(), std::ios::binary);
  std::array<char, 1 << 16> part{};
  while (file.read(part.data(), part.size()).gcount() > 0)
    digest.add({part.data(), static_cast<std::size_t>(file.gcount())});
  return digest.text();
}

void requireSame(const Json& before, const Json& now, const std::string& output) {
  Json names = before;
  names.update(now);
  for (const auto& [name, ignored] : names.items()) {
    const Json was = before.value(name, Json("not given"));
    const Json is = now.value(name, Json("not given"));
    if (was != is)
      fail(ErrorKind::Argument, "cannot resume {}: {} was {} and is now {}; {}", output, name, was.dump(), is.dump(),
           kStartOver);
  }
}

/// `input` is empty past the last one.
void requireNext(const std::string& written, const std::string& input, const std::string& output) {
  if (written == input) return;
  fail(ErrorKind::Argument, "cannot resume {}: it has {} where the inputs now {}; {}", output, written,
       input.empty() ? "end" : "have " + input, kStartOver);
}

}  // namespace

bool Journal::suits(const Settings& settings) {
  if (settings.output.empty()) return false;
  return settings.format == ResultFormat::Yolo || fs::is_regular_file(settings.output) || !fs::exists(settings.output);
}

Journal::Journal(const Settings& settings, const Inputs& inputs, const Pipeline& pipeline)
    : settings_(settings),
      inputs_(inputs),
      pipeline_(pipeline),
      stamp_(hiddenBeside(settings, ".resume")),
      lines_(settings.format == ResultFormat::JsonLines ? fs::path(settings.output)
                                                        : hiddenBeside(settings, ".lines")) {}

Json Journal::stamp() const {
  Json identity = Json::object();
  for (const auto& [name, value] : settings_.identity) identity[name] = asText(value);
  Digest files;
  for (const fs::path& file : pipeline_.files) files.add(checksumOf(file));
  identity["the checksum of the model or pipeline"] = files.text();
  if (settings_.drawFolder || settings_.saveFolder || settings_.format == ResultFormat::Yolo)
    identity["the first input's place in the output folder"] = asText(inputs_.relative(0));
  Digest inputs;
  for (std::size_t source = 0; source < inputs_.size(); ++source) inputs.add(inputs_.path(source) + '\0');
  return {{"format_version", kVersion}, {"settings", identity}, {"inputs", inputs.text()}};
}

Json Journal::readStamp() const {
  if (!fs::exists(stamp_)) return Json::object();
  Json stored = Json::parse(std::ifstream(stamp_), nullptr, false);
  if (stored.contains("format_version") && stored["format_version"] > kVersion) {
    fail(ErrorKind::File, "{} has format version {}, and this build reads up to {}; update fragsight", stamp_.string(),
         stored["format_version"].dump(), kVersion);
  }
  if (!stored.contains("settings") || !stored["settings"].is_object())
    fail(ErrorKind::File, "{} is damaged; delete it to resume without comparing the options", stamp_.string());
  return stored;
}

Journal::Progress Journal::read() const {
  const auto ignore = [](std::size_t, const Json&) {};
  if (!fs::exists(settings_.output)) return scan(0, ignore);
  Json stored = readStamp();
  const Json now = stamp();
  const bool stamped = !stored.empty();
  const bool ended = stored.contains("finished");
  const bool jsonLines = settings_.format == ResultFormat::JsonLines;
  if (stamped && (ended || sizeOf(lines_) > 0)) requireSame(stored["settings"], now["settings"], settings_.output);
  const bool intact = ended && stored["finished"] == checksumOf(settings_.output);
  const bool sameInputs = stored["inputs"] == now["inputs"] && stored["settings"] == now["settings"];
  if (intact && sameInputs) return {.next = {inputs_.size()}, .failed = stored["failed"] == true, .finished = true};

  Progress progress = scan(stamped || jsonLines ? sizeOf(lines_) : 0, ignore);
  progress.sameInputs = sameInputs;
  progress.foreign = !jsonLines && sizeOf(settings_.output) > 0 && (!stamped || (ended && !intact));
  if (!stamped && progress.bytes > 0)
    say(fmt::format("{} is gone, so the options of the earlier run cannot be compared", stamp_.string()));
  return progress;
}

void Journal::replay(std::uintmax_t bytes, const Visitor& visit) const { std::ignore = scan(bytes, visit); }

Journal::Progress Journal::scan(std::uintmax_t bytes, const Visitor& visit) const {
  const std::size_t step = settings_.shard.count;
  const auto nameOf = [&](std::size_t source) { return source < inputs_.size() ? asText(inputs_.path(source)) : ""; };
  Progress progress{.next = {static_cast<std::size_t>(settings_.shard.index)}};
  if (pipeline_.sequence == Sequence::AllInputs) return progress;
  Progress beforeVideo = progress;
  std::ifstream file(lines_, std::ios::binary);
  for (std::string text; progress.bytes < bytes && std::getline(file, text) && !file.eof();) {
    const Json line = Json::parse(text, nullptr, false);
    const bool sound = line.contains("source") && line["source"].is_string();
    if (!sound && progress.bytes > 0) break;  // As a power cut leaves it.
    if (!sound) fail(ErrorKind::File, "cannot resume {}: it does not hold fragsight's JSON Lines", lines_.string());
    const std::string name = line["source"];
    Position& next = progress.next;
    if (next.lines > 0 && name != nameOf(next.source)) next = {next.source + step};
    requireNext(name, nameOf(next.source), settings_.output);
    const bool still = inputs_.kind(next.source) == media::Source::Kind::Image;
    if (!still && name == nameOf(next.source + step)) break;  // Nothing shows where one ends and its twin begins.
    if (next.lines == 0) beforeVideo = progress;
    visit(next.source, line);
    progress.bytes += text.size() + 1;
    progress.failed |= line.contains("error");
    next = still ? Position{next.source + step} : Position{next.source, next.lines + 1};
  }
  // An MP4 cannot be added to, and the state that earlier frames left is gone.
  const bool fromItsStart = settings_.drawFolder || pipeline_.sequence == Sequence::EachInput;
  return progress.next.lines > 0 && fromItsStart ? beforeVideo : progress;
}

void Journal::begin() const { writeWholeFile(stamp_, stamp().dump() + '\n'); }

void Journal::end(bool failed) const {
  Json finished = readStamp();
  finished["finished"] = checksumOf(settings_.output);
  finished["failed"] = failed;
  writeWholeFile(stamp_, finished.dump() + '\n');
  std::error_code ignored;
  if (!settings_.resume && settings_.format != ResultFormat::JsonLines) fs::remove(lines_, ignored);
}

}  // namespace fragsight::batch
