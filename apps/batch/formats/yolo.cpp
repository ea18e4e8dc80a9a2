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

fs::path withoutExtension(fs::path name, Kind /*kind*/) { return name.replace_extension(); }

/// A text file for each frame, as YOLO's trainers and the labelling tools read them.
class Yolo : public Format {
 public:
  explicit Yolo(const FormatContext& context)
      : settings_(context.settings),
        inputs_(context.inputs),
        className_(settings_.className.value_or(context.pipeline.objects)),
        mirror_(settings_.output, inputs_, withoutExtension, kClasses),
        mayReplace_(context.resuming || Mirror::madeByARun(settings_.output)) {
    if (settings_.output.empty())
      fail(ErrorKind::Argument, "--format yolo writes a file for each image; add -o FOLDER");
    for (std::size_t source = settings_.shard.index; source < inputs_.size(); source += settings_.shard.count)
      requireFree(fileOf(source, 0));
    if (inputs_.reads(classesFile())) requireFree(classesFile());
  }

  void begin() override {
    mirror_.create();
    if (mayReplace_ || !fs::exists(classesFile())) writeFileInPlace(classesFile(), className_ + '\n');
  }

  void add(std::size_t source, const Json& line) override {
    if (line.contains("error")) return;
    const fs::path file = fileOf(source, line.at("frame"));
    if (std::exchange(file_, file) != file) {
      rows_.clear();  // Otherwise this is another of the frame's tracked objects.
      makeFolder(file.parent_path());
      if (inputs_.kind(source) != Kind::Image) requireFree(file);
    }
    const cv::Size2d size(line.at("width"), line.at("height"));
    for (const auto& [box, score, id] : boxesInFrame(line)) {
      rows_ += fmt::format("0 {:.6f} {:.6f} {:.6f} {:.6f}", (box.x + box.width / 2) / size.width,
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

  /// The name that a result gets is just the one that the user's own labels would have.
  void requireFree(const fs::path& file) const {
    std::error_code ignored;
    if (mayReplace_ ? inputs_.reads(file) : fs::exists(file, ignored))
      fail(ErrorKind::File, "--format yolo would overwrite {}; name a new folder", file.string());
  }

  const Settings& settings_;
  const Inputs& inputs_;
  std::string className_;
  Mirror mirror_;
  bool mayReplace_;
  fs::path file_;
  std::string rows_;
};

}  // namespace

std::unique_ptr<Format> makeYolo(const FormatContext& context) { return std::make_unique<Yolo>(context); }

}  // namespace fragsight::batch
