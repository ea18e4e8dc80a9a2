#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cerrno>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "engine/fail.hpp"
#include "passes/core/skeleton.hpp"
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
  const cv::Rect2d& box = found.box;
  std::string fields =
      fmt::format(R"("bbox":[{},{},{},{}],"score":{})", box.x, box.y, box.width, box.height, found.score);
  if (found.id) fields += fmt::format(R"(,"track_id":{})", *found.id);
  if (!found.keypoints.empty()) fields += fmt::format(R"(,"keypoints":[{}])", fmt::join(found.keypoints, ","));
  return fields;
}

/// Their ids are the model's, counted from 1.
Json categoriesOf(const Task& task) {
  Json categories = Json::array();
  for (const auto& [id, name] : task.classes) {
    Json& category = categories.emplace_back(Json{{"id", id + 1}, {"name", name}, {"supercategory", ""}});
    if (std::ranges::count(task.schema().fields, Field::Role::Keypoints, &Field::role) == 0) continue;
    category["keypoints"] = kKeypointNames;
    for (const auto& [from, to] : kBones) category["skeleton"].push_back({from + 1, to + 1});
  }
  return categories;
}

/// The list that pycocotools' `loadRes` takes.
class CocoResults : public Format {
 public:
  explicit CocoResults(const FormatContext& context)
      : task_(context.task), text_(context.text), ids_(readCocoIds(context)) {
    text_ += "[\n";
  }

  void add(std::size_t source, const Line& line) override {
    for (const ScoredBox& found : boxesInFrame(line, task_.schema())) {
      const std::string& category = ids_.categories[task_.placeOfClass(found.classId)];
      if (category.empty()) continue;
      text_ += results_.next(
          fmt::format(R"({{"image_id":{},"category_id":{},{}}})", ids_.images[source], category, boxFields(found)));
    }
  }

  bool end() override {
    if (!ended_) text_ += "]\n";
    ended_ = true;
    return false;
  }

 private:
  const Task& task_;
  std::string& text_;
  CocoIds ids_;
  Elements results_;
  bool ended_ = false;
};

/// A data set, with its images and its categories.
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
                         R"("categories":{},"annotations":[)"
                         "\n",
                         jsonText(categoriesOf(context.task)));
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
    for (ScoredBox& found : boxesInFrame(line, schema_)) {
      found.keypoints = labelledKeypoints(std::move(found.keypoints), line.size);
      std::string fields = boxFields(found);
      int labelled = 0;
      for (std::size_t i = 2; i < found.keypoints.size(); i += 3) labelled += found.keypoints[i] > 0 ? 1 : 0;
      if (!found.keypoints.empty()) fields += fmt::format(R"(,"num_keypoints":{})", labelled);
      const std::size_t id = idAfter(annotations_.count());
      text_ += annotations_.next(fmt::format(R"({{"id":{},"image_id":{},"category_id":{},{},"area":{},"iscrowd":0}})",
                                             id, idAfter(images_.count() - 1), found.classId + 1, fields,
                                             hundredths(found.box.area())));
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
