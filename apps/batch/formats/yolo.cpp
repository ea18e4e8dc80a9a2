#include <fstream>
#include <nlohmann/json.hpp>

#include "apps/batch/formats/format.hpp"
#include "apps/batch/mirror.hpp"
#include "engine/fail.hpp"
#include "passes/common/whole_file.hpp"

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;
using Kind = media::Source::Kind;

constexpr const char* kClasses = "classes";

/// A video keeps its extension, so that its frames' names are not those of images taken from it.
fs::path labelName(fs::path name, Kind kind) { return kind == Kind::Image ? name.replace_extension() : name; }

std::optional<int> lineHolding(const std::string& name, const fs::path& file) {
  std::ifstream lines(file);
  int index = 0;
  for (std::string line; std::getline(lines, line); ++index) {
    if (line.erase(line.find_last_not_of(" \r") + 1) == name) return index;
  }
  return std::nullopt;
}

/// A text file for each frame, as YOLO's trainers and the labelling tools read them.
class Yolo : public Format {
 public:
  explicit Yolo(const FormatContext& context)
      : settings_(context.settings),
        inputs_(context.inputs),
        className_(settings_.className.value_or(context.pipeline.objects)),
        classIndex_(lineHolding(className_, classesFile())),
        mirror_(settings_.output, inputs_, labelName, context.earlier.sameInputs, kClasses) {
    if (settings_.output.empty())
      fail(ErrorKind::Argument, "--format yolo writes a file for each image; add -o FOLDER");
    for (std::size_t source = context.earlier.next.source; source < inputs_.size(); source += settings_.shard.count)
      mirror_.requireFree(fileOf(source, 0));
    if (!classIndex_) mirror_.requireFree(classesFile());
  }

  void begin() override {
    mirror_.create();
    if (classIndex_) return;
    const auto replaced = mirror_.protect(classesFile());
    writeFileInPlace(classesFile(), className_ + '\n');
  }

  void add(std::size_t source, const Json& line) override {
    if (line.contains("error")) return;
    const fs::path file = fileOf(source, line.at("frame"));
    if (std::exchange(file_, file) != file) {
      rows_.clear();  // Otherwise this is another of the frame's tracked objects.
      makeFolder(file.parent_path());
      if (inputs_.kind(source) != Kind::Image) mirror_.requireFree(file);
      replaced_ = mirror_.protect(file);
    }
    const cv::Size2d size(line.at("width"), line.at("height"));
    for (const auto& [box, score, id] : boxesInFrame(line)) {
      rows_ +=
          fmt::format("{} {:.6f} {:.6f} {:.6f} {:.6f}", classIndex_.value_or(0), (box.x + box.width / 2) / size.width,
                      (box.y + box.height / 2) / size.height, box.width / size.width, box.height / size.height);
      rows_ += settings_.yoloScores ? fmt::format(" {}\n", score) : "\n";
    }
    writeFileInPlace(file, rows_);
  }

 private:
  [[nodiscard]] fs::path classesFile() const { return (fs::path(settings_.output) / kClasses).concat(".txt"); }
  [[nodiscard]] fs::path fileOf(std::size_t source, int frame) const {
    return frameName(mirror_[source], inputs_.kind(source), frame) + ".txt";
  }

  const Settings& settings_;
  const Inputs& inputs_;
  std::string className_;
  std::optional<int> classIndex_;  ///< In the list that is there already.
  Mirror mirror_;
  fs::path file_;
  std::unique_ptr<Replacement> replaced_;
  std::string rows_;
};

}  // namespace

std::unique_ptr<Format> makeYolo(const FormatContext& context) { return std::make_unique<Yolo>(context); }

}  // namespace fragsight::batch
