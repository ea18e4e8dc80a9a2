#include "apps/batch/results.hpp"

#include <nlohmann/json.hpp>

#include "apps/batch/progress.hpp"
#include "apps/batch/replacement.hpp"
#include "engine/fail.hpp"

namespace fragsight::batch {
namespace {

constexpr std::size_t kBufferBytes = 1 << 16;

std::unique_ptr<Format> makeFormat(const FormatContext& context) {
  const ResultFormat format = context.settings.format;
  if (format == ResultFormat::JsonLines) return nullptr;
  if (format == ResultFormat::Csv) return makeCsv(context);
  if (context.pipeline.objects.empty())
    fail(ErrorKind::Argument, "COCO, MOT and YOLO hold boxes, and this command gives none; use --format jsonl or csv");
  if (format == ResultFormat::Coco) return makeCoco(context);
  return format == ResultFormat::Mot ? makeMot(context) : makeYolo(context);
}

void setAside(const std::string& file) {
  const std::string name = backupNameFor(file);
  std::filesystem::copy_file(file, name);
  say(fmt::format("{} is not as a run left it, so it is kept as {}", file, name));
}

}  // namespace

Results::Results(const Settings& settings, const Inputs& inputs, const Pipeline& pipeline)
    : settings_(settings), earlier_{.next = {static_cast<std::size_t>(settings.shard.index)}} {
  if (inputs.reads(settings.output)) fail(ErrorKind::File, "-o {} is an input; name another file", settings.output);
  if (media::namesImageOrVideo(settings.output))
    fail(ErrorKind::File, "-o {} names a picture, but results are text; for pictures use --draw", settings.output);
  if (media::lowerCaseExtension(settings.output) == ".safetensors")
    fail(ErrorKind::File, "-o {} names a model, but results are text; to use a model, give --model", settings.output);
  const bool live = inputs.count(media::Source::Kind::Camera) > 0;
  if (Journal::suits(settings) && !live) journal_.emplace(settings, inputs, pipeline);
  if (settings.resume && !journal_) {
    fail(ErrorKind::Argument, "--resume {}",
         live ? "cannot take up a camera where it left off" : "needs the results in a file: add -o FILE");
  }
  if (settings.resume) earlier_ = journal_->read();
  failed_ = earlier_.failed;
  format_ = makeFormat({settings, inputs, pipeline, formatted_, earlier_});
}

void Results::open() {
  if (earlier_.foreign) setAside(settings_.output);
  if (format_) {
    format_->begin();
    if (settings_.format != ResultFormat::Yolo) formattedFile_.emplace(settings_.output, 0);
    if (journal_) linesFile_.emplace(journal_->lines(), earlier_.bytes);
  } else {
    linesFile_.emplace(settings_.output, earlier_.bytes);
  }
  if (!journal_) return;
  journal_->begin();
  if (!formattedFile_) return;  // YOLO's files were written before their lines.
  journal_->replay(earlier_.bytes, [this](std::size_t source, const Json& line) {
    format_->add(source, line);
    if (formatted_.size() > kBufferBytes) flush();
  });
}

void Results::add(std::size_t source, const Json& line) {
  failed_ |= line.contains("error");
  if (linesFile_) lines_ += jsonText(line) + '\n';
  if (format_) format_->add(source, line);
  if (lines_.size() + formatted_.size() > kBufferBytes) flush();
}

void Results::flush() {
  broken_ = true;
  if (linesFile_) linesFile_->write(std::exchange(lines_, {}));
  if (formattedFile_) formattedFile_->write(std::exchange(formatted_, {}));
  broken_ = false;
}

void Results::close(bool complete) {
  while (format_ && format_->end()) flush();
  flush();
  if (complete && journal_) journal_->end(failed_);
}

void Results::salvage() {
  try {
    if (!broken_) close(false);
  } catch (const Error& error) {
    say(error.what());
  }
}

}  // namespace fragsight::batch
