#include "toolkit/batch/earlier_run.hpp"

#include <unordered_set>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/batch/progress.hpp"

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;

/// Otherwise a drive that is not mounted, or a mistyped input, would cost the results that are there.
void requireAmongInputs(const Journal::Segments& segments, const Settings& settings, const Inputs& inputs) {
  std::unordered_set<std::string> missing;
  for (const auto& [name, segment] : segments) {
    if (segment.errors < segment.lines) missing.insert(name);
  }
  for (std::size_t source = settings.shard.index; source < inputs.size(); source += settings.shard.count)
    missing.erase(asText(inputs.path(source)));
  if (missing.empty()) return;
  fail(ErrorKind::Argument,
       "cannot resume {}: it has {}, which is not among the inputs now; run it as before, or without --resume to start "
       "over",
       settings.output, std::ranges::min(missing));
}

}  // namespace

Journal::Segments EarlierRun::readVersion1(const Settings& settings, const Inputs& inputs, const Stamp& stamp) {
  const bool jsonLines = settings.format == ResultFormat::JsonLines;
  Journal::Segments segments =
      version1_.emplace(jsonLines ? fs::path(settings.output) : stamp.beside(".lines")).scanVersion1();
  if (jsonLines && segments.empty() && stamp.version() == 0 && !fs::is_empty(settings.output))
    fail(ErrorKind::File, "cannot resume {}: it does not hold fragsight's JSON Lines", settings.output);
  const bool intact = stamp.intact();
  adopted_ = jsonLines && !intact && !segments.empty();
  std::unordered_set<const Segment*> seen;
  for (std::size_t source = settings.shard.index; source < inputs.size(); source += settings.shard.count) {
    const auto found = segments.find(asText(inputs.path(source)));
    if (found == segments.end()) continue;
    Segment& segment = found->second;
    const bool still = inputs.kind(source) == media::Source::Kind::Image;
    segment.complete |= still || intact;
    // Nothing shows where the lines of an input that was listed twice end.
    if (!seen.insert(&segment).second) segment = {};
    // Version 1 did not note its inputs, so they are taken to be as they were.
    segment.fingerprint = inputs.fingerprint(source);
  }
  return segments;
}

EarlierRun::EarlierRun(const Settings& settings, const Inputs& inputs, const Task& task, const Stamp& stamp,
                       Journal& journal, const FilesExist& filesExist) {
  if (!fs::exists(settings.output)) return;
  Journal::Segments segments;
  if (stamp.version() != 1) segments = journal.scan();
  adopted_ = stamp.has("adopted");
  stamp.requireUsable(false);
  const bool linesAlone = stamp.version() == 0 && segments.empty() && settings.format == ResultFormat::JsonLines;
  if (stamp.version() == 1 || linesAlone) segments = readVersion1(settings, inputs, stamp);
  stamp.requireUsable(stamp.ended() || !segments.empty());
  if (stamp.version() == 0 && !segments.empty())
    say(fmt::format("{} is gone, so the options of the earlier run cannot be compared",
                    stamp.beside(".resume").string()));
  chooseKept(segments, settings, inputs, task, stamp, [&](std::size_t source, const Segment& segment) {
    bool sound = segment.fingerprint == inputs.fingerprint(source);
    if (!sound || !filesExist) return sound;
    // A finished run of version 1 may have left no lines at all.
    if (segments.empty()) return filesExist(source, {});
    (version1_ ? *version1_ : journal).forEachLine(segment, [&](const std::string& text) {
      const Line line = lineFromJson(Json::parse(text), task.schema());
      sound = sound && (!line.error.empty() || filesExist(source, line));
    });
    return sound;
  });
}

void EarlierRun::chooseKept(Journal::Segments& segments, const Settings& settings, const Inputs& inputs,
                            const Task& task, const Stamp& stamp,
                            const std::function<bool(std::size_t, const Segment&)>& stands) {
  // The state that earlier frames left is gone, and an MP4 cannot be added to.
  const bool goesOn = task.sequence == Sequence::None && !settings.writesCopies() && !settings.following.enabled() &&
                      task.schema().layout != Schema::Layout::LineEach;
  const bool replayable = task.sequence != Sequence::AllInputs && !segments.empty();
  std::unordered_set<std::uintmax_t> takenUp;
  finished_ = !replayable && stamp.sameInputs() && stamp.intact();
  if (replayable) {
    requireAmongInputs(segments, settings, inputs);
    kept_.resize(inputs.size());
  }
  for (std::size_t source = settings.shard.index; source < inputs.size() && (replayable || finished_);
       source += settings.shard.count) {
    const auto found = segments.find(asText(inputs.path(source)));
    if (found == segments.end()) {
      if (segments.empty() && !stands(source, {.fingerprint = inputs.fingerprint(source)})) finished_ = false;
      continue;
    }
    Segment& segment = found->second;
    // A picture is done with its one line.
    if (inputs.kind(source) == media::Source::Kind::Image && task.schema().layout != Schema::Layout::LineEach)
      segment.complete |= segment.lines > 0;
    if (!stands(source, segment)) {
      finished_ = false;
      continue;
    }
    // Of an input that is listed twice, only one can go on with the same lines.
    const bool usable = replayable && segment.errors < segment.lines;
    if (usable && (segment.complete || (goesOn && takenUp.insert(segment.offset).second))) kept_[source] = segment;
  }
}

const Segment& EarlierRun::kept(std::size_t source) const {
  static const Segment kNone;
  return source < kept_.size() ? kept_[source] : kNone;
}

void EarlierRun::migrate(const Inputs& inputs, Journal& journal) {
  for (std::size_t source = 0; version1_ && source < kept_.size(); ++source) {
    Segment& segment = kept_[source];
    if (segment.lines == 0) continue;
    Segment copy = journal.begin(asText(inputs.path(source)), segment.fingerprint);
    version1_->forEachLine(segment, [&](const std::string& text) { journal.add(copy, text); });
    if (segment.complete) journal.end(copy);
    segment.offset = copy.offset;
    journal.flush();
  }
}

}  // namespace fragsight::batch
