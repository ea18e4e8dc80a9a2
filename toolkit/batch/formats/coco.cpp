#include <cerrno>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "engine/fail.hpp"
#include "toolkit/batch/formats/coco_ids.hpp"

namespace fragsight::batch {
namespace {

/// A JSON array with an element on each line. The commas lead, so that every line is whole when it is written.
class Elements {
 public:
  std::string next(const std::string& element) { return (count_++ == 0 ? " " : ",") + element + '\n'; }
  [[nodiscard]] std::size_t count() const { return count_; }

 private:
  std::size_t count_ = 0;
};

std::string boxFields(const ScoredBox& found) {
  const auto& [box, score, id] = found;
  return fmt::format(R"("bbox":[{},{},{},{}],"score":{}{})", box.x, box.y, box.width, box.height, score,
                     id ? fmt::format(R"(,"track_id":{})", *id) : "");
}

/// The list that pycocotools' `loadRes` takes.
class CocoResults : public Format {
 public:
  explicit CocoResults(const FormatContext& context)
      : schema_(context.task.schema()), text_(context.text), ids_(readCocoIds(context)) {
    text_ += "[\n";
  }

  void add(std::size_t source, const Line& line) override {
    for (const ScoredBox& found : boxesInFrame(line, schema_)) {
      text_ += results_.next(fmt::format(R"({{"image_id":{},"category_id":{},{}}})", ids_.images[source], ids_.category,
                                         boxFields(found)));
    }
  }

  bool end() override {
    if (!ended_) text_ += "]\n";
    ended_ = true;
    return false;
  }

 private:
  const Schema& schema_;
  std::string& text_;
  CocoIds ids_;
  Elements results_;
  bool ended_ = false;
};

/// A data set, with its images and its category.
class CocoDataSet : public Format {
 public:
  explicit CocoDataSet(const FormatContext& context)
      : schema_(context.task.schema()),
        text_(context.text),
        inputs_(context.inputs),
        shard_(context.settings.shard),
        spool_(std::tmpfile(), std::fclose) {
    if (!spool_) failToSpool();
    text_ += fmt::format(R"({{"info":{{"description":"Model-labelled by fragsight"}},"licenses":[],)"
                         R"("categories":[{{"id":1,"name":{},"supercategory":""}}],"annotations":[)"
                         "\n",
                         jsonText(context.task.className));
    spool("],\"images\":[\n");
  }

  void add(std::size_t source, const Line& line) override {
    if (!line.error.empty()) return;
    const std::pair<std::size_t, int> frame(source, line.frame);
    if (frame_ != frame) {
      frame_ = frame;
      Json image{{"id", idAfter(images_.count())},
                 {"file_name", asText(inputs_.relative(source))},
                 {"width", line.size.width},
                 {"height", line.size.height}};
      if (inputs_.kind(source) != media::Source::Kind::Image) image["frame"] = frame.second;
      if (line.time) image["time"] = *line.time;
      spool(images_.next(jsonText(image)));
    }
    for (const ScoredBox& found : boxesInFrame(line, schema_)) {
      const std::size_t id = idAfter(annotations_.count());
      text_ +=
          annotations_.next(fmt::format(R"({{"id":{},"image_id":{},"category_id":1,{},"area":{},"iscrowd":0}})", id,
                                        idAfter(images_.count() - 1), boxFields(found), hundredths(found.box.area())));
    }
  }

  bool end() override {
    if (!ending_) {
      ending_ = true;
      spool("]}\n");
      if (std::fflush(spool_.get()) != 0 || std::fseek(spool_.get(), 0, SEEK_SET) != 0) failToSpool();
    }
    std::array<char, 1 << 16> part{};
    const std::size_t length = std::fread(part.data(), 1, part.size(), spool_.get());
    text_.append(part.data(), length);
    return length > 0;
  }

 private:
  /// From 1, and distinct from those of the other shards.
  [[nodiscard]] std::size_t idAfter(std::size_t earlier) const { return earlier * shard_.count + shard_.index + 1; }

  /// The images follow the annotations, and wait on disk so that memory does not grow with the run.
  void spool(const std::string& text) {
    if (std::fputs(text.c_str(), spool_.get()) == EOF) failToSpool();
  }
  [[noreturn]] static void failToSpool() {
    fail(ErrorKind::File, "cannot write a temporary file: {}", std::generic_category().message(errno));
  }

  const Schema& schema_;
  std::string& text_;
  const Inputs& inputs_;
  Shard shard_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> spool_;
  Elements annotations_;
  Elements images_;
  std::optional<std::pair<std::size_t, int>> frame_;
  bool ending_ = false;
};

}  // namespace

std::unique_ptr<Format> makeCoco(const FormatContext& context) {
  if (context.settings.cocoIds) return std::make_unique<CocoResults>(context);
  return std::make_unique<CocoDataSet>(context);
}

}  // namespace fragsight::batch
