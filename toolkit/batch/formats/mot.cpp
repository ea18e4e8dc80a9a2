#include "engine/fail.hpp"
#include "toolkit/batch/formats/format.hpp"

namespace fragsight::batch {
namespace {

class Mot : public Format {
 public:
  explicit Mot(const FormatContext& context) : schema_(context.task.schema()), text_(context.text) {
    const std::size_t images = context.inputs.count(media::Source::Kind::Image);
    if (context.task.sequence == Sequence::AllInputs) return;
    imagesAreFrames_ = images == context.inputs.size();
    if (!imagesAreFrames_ && context.inputs.size() > 1)
      fail(ErrorKind::Argument, "a MOT file holds one sequence; give one video, or the images of one");
  }

  void add(std::size_t source, const Line& line) override {
    for (const ScoredBox& found : boxesOf(line, schema_))
      text_ += motRow(imagesAreFrames_ ? static_cast<std::int64_t>(source) : line.frame, found);
  }

 private:
  const Schema& schema_;
  std::string& text_;
  bool imagesAreFrames_ = false;
};

}  // namespace

std::string motRow(std::int64_t frame, const ScoredBox& found) {
  const cv::Rect2d& box = found.box;
  return fmt::format("{},{},{},{},{},{},{},-1,-1,-1\n", frame + 1, found.id ? *found.id + 1 : -1, hundredths(box.x + 1),
                     hundredths(box.y + 1), box.width, box.height, found.score);
}

std::unique_ptr<Format> makeMot(const FormatContext& context) { return std::make_unique<Mot>(context); }

}  // namespace fragsight::batch
