#include <map>
#include <set>

#include "engine/fail.hpp"
#include "toolkit/labels/cvat_shape.hpp"
#include "toolkit/labels/formats.hpp"
#include "toolkit/labels/shapes.hpp"
#include "toolkit/labels/text.hpp"
#include "toolkit/media/file_types.hpp"

namespace fragsight::labels {
namespace {

/// A few bytes can ask for any number of frames, and of boxes between two keyframes.
constexpr int kMaxImplied = 1'000'000;

std::optional<int> integerIn(std::string_view text) {
  const auto number = numberIn(text);
  return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

bool isOutside(const pugi::xml_node& shape) { return flagIn(shape.attribute("outside").value()).value_or(false); }

/// What `<meta>` says of the task, the job or the project that was exported.
struct CvatTask {
  explicit CvatTask(const pugi::xml_node& root) {
    const pugi::xml_node meta = root.child("meta");
    const pugi::xpath_node_set tasks = meta.select_nodes("task | job | project/tasks/task");
    several = tasks.size() > 1;
    const pugi::xml_node task = tasks.first().node();
    const auto field = [&](const char* name) { return task.child(name).empty() ? meta.child(name) : task.child(name); };
    mode = trimmed(task.child_value("mode"));
    const std::string source(trimmed(field("source").child_value()));
    if (!several && media::isVideo(source)) video = source;
    size = {integerIn(field("original_size").child_value("width")).value_or(0),
            integerIn(field("original_size").child_value("height")).value_or(0)};
    const std::string_view filter = task.child_value("frame_filter");
    step = std::max(integerIn(filter.substr(filter.find('=') + 1)).value_or(1), 1);
    first = integerIn(task.child_value("start_frame")).value_or(0);
    const auto last = integerIn(task.child_value("stop_frame"));
    frames = integerIn(task.child_value("size")).value_or(last ? (*last - first) / step + 1 : 0);
  }

  [[nodiscard]] bool isVideo() const { return !video.empty() || (!several && mode == "interpolation"); }

  bool several = false;
  std::string mode;
  std::string video;  ///< Empty if it is not named, as in a job.
  cv::Size size;
  int first = 0;
  int step = 1;
  int frames = 0;
};

class CvatReader {
 public:
  CvatReader(const pugi::xml_node& root, std::string file) : root_(root), file_(std::move(file)), task_(root) {}

  std::vector<ImageLabels> read() {
    for (const pugi::xml_node& image : root_.children("image")) addImage(image);
    tellSubsetsApart();
    const bool tracked = !root_.child("track").empty();
    if (tracked && task_.several)
      fail(ErrorKind::File, "{} has the tracks of several tasks; export each task by itself", file_);
    if (images_.empty() && (tracked || task_.isVideo())) addFrames();
    if (images_.empty() && !tracked)
      fail(ErrorKind::File, "{} has no <image> and no <track>, which CVAT's XML has", file_);
    for (const pugi::xml_node& track : root_.children("track")) addTrack(track);
    for (ImageLabels& image : images_) joinGroups(image.labels);
    return std::move(images_);
  }

 private:
  /// The frames may be scored as the video, or as the pictures that CVAT exports.
  void nameFrame(ImageLabels& image, int frame) const {
    image.frame = frame;
    image.ofUnnamedVideo = task_.video.empty();
    if (!task_.video.empty()) image.otherName = std::exchange(image.name, task_.video);
  }

  void addImage(const pugi::xml_node& node) {
    const auto number = [&](const char* name) { return integerIn(node.attribute(name).value()); };
    const int id = number("id").value_or(static_cast<int>(images_.size()));
    const std::string name(trimmed(node.attribute("name").value()));
    if (name.empty()) fail(ErrorKind::File, "{}: image {} has no name", file_, id);
    places_.emplace(id, images_.size());
    ImageLabels& image =
        images_.emplace_back(ImageLabels{.name = name,
                                         .origin = fmt::format("{}, image {}", file_, id),
                                         .recordedSize = {number("width").value_or(0), number("height").value_or(0)}});
    if (task_.isVideo()) nameFrame(image, id);
    for (const pugi::xml_node& shape : node.children()) {
      if (shape.type() != pugi::node_element || std::string_view(shape.name()) == "tag" || isOutside(shape)) continue;
      addShape(image, shape, readCvatShape(shape, fmt::format("{}, shape {}", image.origin, image.labels.size() + 1)));
    }
  }

  /// Outlines in one group are parts of an object, and a box may be around them. A second box is another object.
  void addShape(ImageLabels& image, const pugi::xml_node& shape, Label label) {
    const bool groupedBox = !label.group.empty() && std::string_view(shape.name()) == "box";
    if (groupedBox && !boxed_.emplace(image.origin, label.className, label.group).second) label.group.clear();
    image.labels.push_back(std::move(label));
  }

  /// In a project each subset has its own folder, so two may use one name.
  void tellSubsetsApart() {
    std::map<std::string, std::set<std::string>> subsets;
    for (const pugi::xml_node& node : root_.children("image"))
      subsets[node.attribute("name").value()].insert(node.attribute("subset").value());
    for (std::size_t i = 0; const pugi::xml_node& node : root_.children("image")) {
      if (subsets[node.attribute("name").value()].size() > 1)
        images_[i].name = fmt::format("{}/{}", node.attribute("subset").value(), images_[i].name);
      ++i;
    }
  }

  /// A frame that no track is in shows no object.
  void addFrames() {
    if (task_.mode == "annotation" && task_.video.empty())
      fail(ErrorKind::File, "{} has tracks but not the names of their images; export it as 'CVAT for images'", file_);
    if (task_.frames > kMaxImplied || task_.first + 1.0 * task_.frames * task_.step > 1e9)
      fail(ErrorKind::File, "{} has more than {} frames; export its jobs one by one", file_, kMaxImplied);
    for (int i = 0; i < task_.frames; ++i) frameAt(task_.first + i * task_.step);
    for (const pugi::xpath_node& shape : root_.select_nodes("track/*[@frame]")) {
      if (!isOutside(shape.node())) frameAt(frameOf(shape.node()));
    }
  }

  ImageLabels& frameAt(int frame) {
    const auto [place, fresh] = places_.emplace(frame, images_.size());
    if (fresh) {
      images_.push_back({.name = fmt::format("frame_{:06}", frame),
                         .origin = fmt::format("{}, frame {}", file_, frame),
                         .recordedSize = task_.size});
      nameFrame(images_.back(), frame);
    }
    return images_[place->second];
  }

  [[nodiscard]] int frameOf(const pugi::xml_node& shape) const {
    const int frame = integerIn(shape.attribute("frame").value()).value_or(-1);
    if (frame < 0)
      fail(ErrorKind::File, "{}: a shape of track {} has no frame", file_, shape.parent().attribute("id").value());
    return frame;
  }

  void addTrack(const pugi::xml_node& track) {
    std::map<int, pugi::xml_node> shapes;
    for (const pugi::xml_node& shape : track.children()) {
      if (shape.type() == pugi::node_element && std::string_view(shape.name()) != "attribute")
        shapes.emplace(frameOf(shape), shape);
    }
    const auto originOf = [&](int frame) {
      return fmt::format("{}, track {}, frame {}", file_, track.attribute("id").value(), frame);
    };
    for (auto entry = shapes.begin(); entry != shapes.end(); ++entry) {
      const auto& [frame, shape] = *entry;
      if (isOutside(shape)) continue;
      const Label start = readCvatShape(shape, originOf(frame));
      addShape(frameAt(frame), shape, start);
      // CVAT exports every frame of a track, but it also accepts keyframes alone, and moves the box evenly between.
      const auto next = std::next(entry);
      if (next == shapes.end() || next->first - frame <= task_.step) continue;
      implied_ += (next->first - frame) / task_.step - 1;
      if (implied_ > kMaxImplied)
        fail(ErrorKind::File, "{} has more than {} boxes between its keyframes", file_, kMaxImplied);
      const Label end = readCvatShape(next->second, {});
      const cv::Rect2d goal = end.problem.empty() ? end.box : start.box;
      for (int between = frame + task_.step; between < next->first; between += task_.step) {
        const double part = static_cast<double>(between - frame) / (next->first - frame);
        Label label = start;
        label.origin = originOf(between);
        label.box = {start.box.tl() + (goal.tl() - start.box.tl()) * part,
                     start.box.br() + (goal.br() - start.box.br()) * part};
        addShape(frameAt(between), shape, std::move(label));
      }
    }
  }

  pugi::xml_node root_;
  std::string file_;
  CvatTask task_;
  std::vector<ImageLabels> images_;
  std::map<int, std::size_t> places_;
  std::set<std::tuple<std::string, std::string, std::string>> boxed_;
  int implied_ = 0;
};

}  // namespace

std::vector<ImageLabels> readCvat(const pugi::xml_node& root, const std::string& file) {
  return CvatReader(root, file).read();
}

}  // namespace fragsight::labels
