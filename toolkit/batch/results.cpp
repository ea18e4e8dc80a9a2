#include "toolkit/batch/results.hpp"

#include <fcntl.h>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/batch/progress.hpp"

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBufferBytes = 1 << 16;
/// A kill loses no more work than this, and a program that follows the results waits no longer.
constexpr std::chrono::milliseconds kMaxDelay(50);

std::unique_ptr<Format> makeFormat(const FormatContext& context) {
  const ResultFormat format = context.settings.format;
  const bool timed =
      context.inputs.count(media::Source::Kind::Image) < context.inputs.size() || context.inputs.foldersAreVideos();
  if (format == ResultFormat::Csv)
    return makeCsv({context.task.schema(), context.task.columns, timed, context.settings.following.counts()},
                   context.text);
  if (format == ResultFormat::Coco) return makeCoco(context);
  return format == ResultFormat::Mot ? makeMot(context) : nullptr;
}

/// Whether the results go where they can be read again.
bool goToDisk(const Settings& settings) {
  if (settings.output.empty()) return false;
  return settings.format == ResultFormat::Yolo || fs::is_regular_file(settings.output) || !fs::exists(settings.output);
}

}  // namespace

Results::Results(const Settings& settings, const Inputs& inputs, const Task& task, outputs::OutputFiles& files,
                 const FilesExist& filesExist)
    : settings_(settings), inputs_(inputs), schema_(task.schema()), files_(files), next_(settings.shard.index) {
  if (inputs.reads(settings.output)) fail(ErrorKind::File, "-o {} is an input; name another file", settings.output);
  if (media::namesImageOrVideo(settings.output))
    fail(ErrorKind::File, "-o {} names a picture, but results are text; for pictures use --draw", settings.output);
  if (media::lowerCaseExtension(settings.output) == ".safetensors")
    fail(ErrorKind::File, "-o {} names a model, but results are text; to use a model, give --model", settings.output);
  const bool live = inputs.hasStreams();
  if (settings.resume && (live || !goToDisk(settings))) {
    fail(ErrorKind::Argument, "--resume {}",
         live ? "cannot take up a camera, a pipe or a URL where it left off"
              : "needs the results in a file: add -o FILE");
  }
  // Pictures come in order, but the lines of other inputs may come before their turn, and wait in the store.
  const bool mayWait = inputs.size() > 1 && inputs.count(media::Source::Kind::Image) < inputs.size();
  needsText_ = settings.format == ResultFormat::JsonLines || (!live && (goToDisk(settings) || mayWait));
  format_ = makeFormat({settings, inputs, task, text_});
  if (settings.summary) summary_.emplace(settings, inputs, files);
  if (!goToDisk(settings)) return;
  // A folder of labels is locked by the journal, whose name the stamp gives.
  if (settings.format != ResultFormat::Yolo) lock(false);
  stamp_.emplace(settings, inputs, task);
  lock(false);
  if (!live) journal_.emplace(stamp_->beside(".journal"));
  if (settings.resume) earlier_ = EarlierRun(settings, inputs, task, *stamp_, *journal_, filesExist);
  failed_ = earlier_.finished() && stamp_->has("failed");
}

void Results::lock(bool create) {
  if (lock_) return;
  const fs::path file =
      settings_.format == ResultFormat::Yolo ? stamp_->beside(".journal") : fs::path(settings_.output);
  lock_ = outputs::Descriptor(file, O_WRONLY | (create ? O_CREAT : 0));
  if (!lock_ && (create || errno != ENOENT)) outputs::failToWrite(settings_.output);
  if (lock_ && !lock_.tryLock()) fail(ErrorKind::File, "cannot write {}: another run is writing it", settings_.output);
}

void Results::open() {
  const bool labels = settings_.format == ResultFormat::Yolo;
  if (labels) makeFolder(settings_.output);
  if (stamp_) lock(true);
  // Version 1 vouched for finished results by its stamp alone.
  if (!labels && stamp_ && stamp_->version() == 1 && stamp_->intact())
    files_.ledger().settle(fs::canonical(settings_.output), outputs::Digest::ofFile(settings_.output));
  if (journal_) {
    journal_->open();
    earlier_.migrate(inputs_, *journal_);
    stamp_->begin(earlier_.adopted());
    fs::remove(stamp_->beside(".lines"));
  } else if (stamp_) {
    for (const char* extension : {".journal", ".resume"}) fs::remove(stamp_->beside(extension));
  }
  if (!labels) file_.emplace(settings_.output, files_, stamp_ && stamp_->ended());
}

Journal& Results::store() {
  if (journal_) return *journal_;
  if (!spool_) {
    temporary_.reset(std::tmpfile());
    if (!temporary_) outputs::failToWrite("a temporary file");
    spool_.emplace(fmt::format("/proc/self/fd/{}", fileno(temporary_.get()))).open();
  }
  return *spool_;
}

void Results::putOut(std::size_t source, const Line& line) {
  if (format_) format_->add(source, line);
  if (summary_) summary_->add(source, line);
}

void Results::catchUp(bool all) {
  for (; next_ < inputs_.size(); next_ += settings_.shard.count) {
    const auto found = begun_.find(next_);
    const Segment& segment = found != begun_.end() ? found->second.segment : earlier_.kept(next_);
    failed_ |= segment.errors > 0;
    if (!nextIsUp_ && segment.lines > 0) {
      store().forEachLine(segment, [&](const std::string& text) {
        if (format_ || summary_) putOut(next_, lineFromJson(Json::parse(text), schema_));
        if (settings_.format == ResultFormat::JsonLines) (text_ += text) += '\n';
        flushIfDue();
      });
    }
    nextIsUp_ = !all && !(found != begun_.end() ? found->second.ended : segment.complete);
    if (nextIsUp_) return;
    begun_.erase(next_);
  }
}

Results::Begun& Results::begun(std::size_t source, const std::string& fingerprint) {
  catchUp();
  const auto [entry, isNew] = begun_.try_emplace(source, Begun{earlier_.kept(source)});
  if (isNew && entry->second.segment.lines == 0 && (journal_ || source != next_))
    entry->second.segment = store().begin(asText(inputs_.path(source)), fingerprint);
  return entry->second;
}

std::vector<Line> Results::withText(std::vector<Line> lines) const {
  if (!needsText_) return lines;
  for (Line& line : lines) line.text = jsonText(toJson(line, schema_));
  return lines;
}

void Results::add(std::size_t source, const std::string& fingerprint, std::span<const Line> lines) {
  added_ = true;
  Begun* const input = inputs_.hasStreams() ? nullptr : &begun(source, fingerprint);
  const bool goesOut = input == nullptr || source == next_;
  const bool stored = journal_ || !goesOut;
  const bool asJson = goesOut && settings_.format == ResultFormat::JsonLines;
  for (const Line& line : lines) {
    failed_ |= !line.error.empty();
    live_ |= line.dropped.has_value();
    if (stored) store().add(input->segment, line.text);
    if (asJson) (text_ += line.text) += '\n';
    if (goesOut) putOut(source, line);
  }
  flushIfDue();
}

void Results::markUnfinished(std::size_t source) {
  // An empty segment takes the place of the one that the lines go to.
  if (journal_ && !std::exchange(begun(source, {}).unfinished, true)) journal_->begin(asText(inputs_.path(source)), {});
}

void Results::end(std::size_t source) {
  if (inputs_.hasStreams()) return;
  Begun& input = begun(source, {});
  input.ended = true;
  if (journal_) journal_->end(input.segment);
  catchUp();
}

void Results::flushIfDue() {
  const std::size_t waiting = text_.size() + (journal_ || spool_ ? store().waitingBytes() : 0);
  if (waiting > kBufferBytes || std::chrono::steady_clock::now() - flushed_ > kMaxDelay) flush();
}

void Results::flush() {
  broken_ = true;
  if (journal_ || spool_) store().flush();
  if (file_) file_->write(std::exchange(text_, {}));
  broken_ = false;
  flushed_ = std::chrono::steady_clock::now();
}

void Results::close(bool complete) {
  catchUp(true);
  while (format_ && format_->end()) flush();
  flush();
  broken_ = true;
  // What a camera saw cannot be had again, so a later run must keep it as it would a user's file.
  if (file_) file_->close(!earlier_.adopted() && !live_);
  if (summary_) summary_->write(complete);
  if (complete && journal_) stamp_->end(failed_);
}

void Results::salvage() {
  try {
    if (!broken_) close(false);
  } catch (const std::exception& error) {
    say(error.what());
  }
}

}  // namespace fragsight::batch
