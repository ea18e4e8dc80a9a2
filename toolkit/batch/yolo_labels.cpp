#include "toolkit/batch/yolo_labels.hpp"

#include <fcntl.h>

#include <ranges>
#include <sstream>
#include <unordered_map>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/batch/formats/format.hpp"

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;
using Kind = media::Source::Kind;

/// A video keeps its extension, so that its frames' names are not those of images taken from it.
fs::path labelName(fs::path name, Kind kind) { return kind == Kind::Image ? name.replace_extension() : name; }

[[noreturn]] void refuseSharedLabel(const std::string& first, const std::string& second) {
  fail(ErrorKind::Argument,
       "{} and {} would have the same label file, since YOLO's names leave out the extension; rename one", first,
       second);
}

}  // namespace

YoloLabels::YoloLabels(const Settings& settings, const Inputs& inputs, const Task& task, outputs::OutputFiles& files)
    : settings_(settings),
      inputs_(inputs),
      task_(task),
      files_(files),
      tree_(settings.output, inputs, labelName, [&](std::size_t first, std::size_t second) {
        refuseSharedLabel(inputs.path(first), inputs.path(second));
      }) {
  if (settings.output.empty()) fail(ErrorKind::Argument, "--format yolo writes a file for each image; add -o FOLDER");
  for (const ObjectClass& one : task.classes) {
    if (names_.emplace_back(trimmed(one.name)).empty() || one.name.find_first_of("\r\n") != std::string::npos)
      fail(ErrorKind::Argument, "{} must be a name on one line", settings.className ? "--class" : "each class");
  }
  requireDistinctNames();
  classes_.resize(names_.size());
  if (!fs::exists(settings.output)) return;
  tree_.requireNotInput(classesFile());
  classes_ = findClasses(classesFile(), names_, files);
  for (std::size_t source = settings.shard.index; source < inputs.size(); source += settings.shard.count)
    tree_.requireNotInput(fileOf(source, 0));
}

void YoloLabels::requireDistinctNames() const {
  std::unordered_map<std::string, std::size_t> videos;
  for (std::size_t source = 0; source < inputs_.size(); ++source) {
    if (inputs_.kind(source) != Kind::Image) videos.emplace(tree_[source], source);
  }
  for (std::size_t source = 0; source < inputs_.size(); ++source) {
    if (inputs_.kind(source) != Kind::Image) continue;
    if (fileOf(source, 0) == classesFile())
      fail(ErrorKind::Argument, "the label file of {} would be {}, which lists the classes; rename the picture",
           inputs_.path(source), classesFile().string());
    const std::string name = tree_[source];
    const std::size_t bar = name.find_last_not_of("0123456789");
    const auto video = videos.find(name.substr(0, bar));
    if (video != videos.end() && name[bar] == '_' && name.size() - bar > 6)
      refuseSharedLabel(inputs_.path(video->second), inputs_.path(source));
  }
}

fs::path YoloLabels::fileOf(std::size_t source, int frame) const {
  return frameName(tree_[source], inputs_.kind(source), frame) + ".txt";
}

outputs::Descriptor YoloLabels::lockFolder() const {
  outputs::Descriptor lock(tree_.folder() / outputs::kLedgerName, O_WRONLY | O_CREAT);
  if (!lock) outputs::failToWrite(tree_.folder());
  lock.lock();
  return lock;
}

void YoloLabels::open() {
  const outputs::Descriptor lock = lockFolder();
  classes_ = enterClasses(classesFile(), names_, files_);
}

bool YoloLabels::exist(std::size_t source, const Line& line) const {
  const fs::path file = fileOf(source, line.frame);
  // A run for another class may have made it anew, after it was deleted.
  return isTaken(file) && (files_.ledger().mentions(file, classes_[0].part) || files_.isForeign(file));
}

std::map<std::size_t, YoloLabels::Rows> YoloLabels::rowsOf(std::span<const Line> lines) const {
  std::map<std::size_t, Rows> rows{{classes_[0].index, {classes_.data()}}};
  for (const Line& line : lines) {
    const cv::Size2d size = line.size;
    for (const ScoredBox& found : boxesInFrame(line, task_.schema())) {
      const cv::Rect2d& box = found.box;
      const YoloClass& own = classes_[task_.placeOfClass(found.classId)];
      std::string& text = rows.try_emplace(own.index, Rows{&own}).first->second.now;
      text += fmt::format("{} {:.6f} {:.6f} {:.6f} {:.6f}", own.index, (box.x + box.width / 2) / size.width,
                          (box.y + box.height / 2) / size.height, box.width / size.width, box.height / size.height);
      const Numbers points = labelledKeypoints(found.keypoints, line.size);
      for (std::size_t i = 0; i < points.size(); i += 3)
        text += fmt::format(" {:.6f} {:.6f} {}", points[i] / size.width, points[i + 1] / size.height, points[i + 2]);
      text += settings_.yoloScores ? fmt::format(" {}\n", found.score) : "\n";
    }
  }
  return rows;
}

bool YoloLabels::mayChange(const fs::path& file, const Rows& rows) const {
  outputs::Ledger& ledger = files_.ledger();
  if (!fs::is_regular_file(fs::symlink_status(file))) return false;
  const bool ours = !files_.isForeign(file);
  if (ledger.has(file, outputs::Digest(rows.before), rows.of->part)) return ours || rows.of->joins;
  if (ledger.mentions(file, rows.of->part)) return false;
  // Starting over in a folder of version 1 has always replaced its labels.
  if (tree_.madeByVersion1() && !settings_.resume) return true;
  return rows.before.empty() && (ours || rows.of->joins);
}

void YoloLabels::write(std::size_t source, std::span<const Line> lines) {
  if (lines.empty() || !lines.front().error.empty()) return;
  const fs::path file = fileOf(source, lines.front().frame);
  std::map<std::size_t, Rows> rows = rowsOf(lines);
  tree_.requireNotInput(file);
  makeFolder(file.parent_path());
  const outputs::Descriptor lock = lockFolder();
  // The rows of other classes keep their places before and after these.
  std::string before;
  std::string after;
  std::string* others = &before;
  for (const std::string& row : linesIn(file)) {
    double index = -1;
    const auto own = (std::istringstream(row) >> index)
                         ? std::ranges::find(classes_, index, [](const YoloClass& one) { return 1.0 * one.index; })
                         : classes_.end();
    if (own != classes_.end()) others = &after;
    (own != classes_.end() ? rows.try_emplace(own->index, Rows{&*own}).first->second.before : *others) += row + '\n';
  }
  const auto each = std::views::values(rows);
  outputs::Ledger& ledger = files_.ledger();
  const bool taken = isTaken(file);
  const bool same =
      fs::is_regular_file(file) && std::ranges::all_of(each, [](const Rows& one) { return one.before == one.now; });
  if (taken && !std::ranges::all_of(each, [&](const Rows& one) { return mayChange(file, one); })) {
    if (!same) files_.leave(file);
    return;
  }
  if (!taken) ledger.forget(file);
  if (!same) {
    for (const auto& [of, was, now] : each) {
      // After a kill at any point, the rows that are there must not count as a correction.
      if (taken) ledger.announce(file, outputs::Digest(was), of->part);
      ledger.announce(file, outputs::Digest(now), of->part);
      before += now;
    }
    files_.write(file, before + after, outputs::IfForeign::BackUp);
  }
  for (const Rows& one : each) ledger.settle(file, outputs::Digest(one.now), one.of->part);
}

}  // namespace fragsight::batch
