#include "toolkit/batch/yolo_labels.hpp"

#include <fcntl.h>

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
  if (trimmed(task.className).empty() || task.className.find_first_of("\r\n") != std::string::npos)
    fail(ErrorKind::Argument, "--class must be a name on one line");
  requireDistinctNames();
  if (!fs::exists(settings.output)) return;
  tree_.requireNotInput(classesFile());
  class_ = findClass(classesFile(), std::string(trimmed(task.className)), files);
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
  class_ = enterClass(classesFile(), std::string(trimmed(task_.className)), files_);
}

bool YoloLabels::exist(std::size_t source, const Line& line) const {
  const fs::path file = fileOf(source, line.frame);
  // A run for another class may have made it anew, after it was deleted.
  return isTaken(file) && (files_.ledger().mentions(file, class_.part) || files_.isForeign(file));
}

std::string YoloLabels::rowsOf(std::span<const Line> lines) const {
  std::string rows;
  for (const Line& line : lines) {
    const cv::Size2d size = line.size;
    for (const auto& [box, score, id] : boxesInFrame(line, task_.schema())) {
      rows += fmt::format("{} {:.6f} {:.6f} {:.6f} {:.6f}", class_.index, (box.x + box.width / 2) / size.width,
                          (box.y + box.height / 2) / size.height, box.width / size.width, box.height / size.height);
      rows += settings_.yoloScores ? fmt::format(" {}\n", score) : "\n";
    }
  }
  return rows;
}

bool YoloLabels::mayChange(const fs::path& file, const std::string& ownRows) const {
  outputs::Ledger& ledger = files_.ledger();
  if (!fs::is_regular_file(fs::symlink_status(file))) return false;
  const bool ours = !files_.isForeign(file);
  if (ledger.has(file, outputs::Digest(ownRows), class_.part)) return ours || class_.joins;
  if (ledger.mentions(file, class_.part)) return false;
  // Starting over in a folder of version 1 has always replaced its labels.
  if (tree_.madeByVersion1() && !settings_.resume) return true;
  return ownRows.empty() && (ours || class_.joins);
}

void YoloLabels::write(std::size_t source, std::span<const Line> lines) {
  if (lines.empty() || !lines.front().error.empty()) return;
  const fs::path file = fileOf(source, lines.front().frame);
  const std::string rows = rowsOf(lines);
  tree_.requireNotInput(file);
  makeFolder(file.parent_path());
  const outputs::Descriptor lock = lockFolder();
  // The rows of other classes keep their places before and after these.
  std::string before;
  std::string ownRows;
  std::string after;
  for (const std::string& row : linesIn(file)) {
    double index = -1;
    const bool own = (std::istringstream(row) >> index) && index == static_cast<double>(class_.index);
    std::string& others = ownRows.empty() ? before : after;
    (own ? ownRows : others) += row + '\n';
  }
  if (isTaken(file)) {
    const bool same = ownRows == rows && fs::is_regular_file(file);
    if (!mayChange(file, ownRows)) {
      if (!same) files_.leave(file);
      return;
    }
    if (same) return files_.ledger().settle(file, outputs::Digest(rows), class_.part);
  } else {
    files_.ledger().forget(file);
  }
  // After a kill at any point, the rows that are there must not count as a correction.
  if (isTaken(file)) files_.ledger().announce(file, outputs::Digest(ownRows), class_.part);
  files_.ledger().announce(file, outputs::Digest(rows), class_.part);
  files_.write(file, before + rows + after, outputs::IfForeign::BackUp);
  files_.ledger().settle(file, outputs::Digest(rows), class_.part);
}

}  // namespace fragsight::batch
