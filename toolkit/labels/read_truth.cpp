#include <algorithm>
#include <fstream>
#include <pugixml.hpp>
#include <set>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/labels/folder.hpp"
#include "toolkit/labels/formats.hpp"
#include "toolkit/labels/image_name.hpp"
#include "toolkit/labels/json.hpp"
#include "toolkit/labels/pairing.hpp"
#include "toolkit/labels/shapes.hpp"
#include "toolkit/labels/text.hpp"
#include "toolkit/media/file_types.hpp"

// This file tells which format a file or a folder is in, and hands it to that format's reader.
namespace fragsight::labels {
namespace {

namespace fs = std::filesystem;

/// Gives the damage, if there is any.
std::optional<Label> parseXml(std::string_view text, const fs::path& file, pugi::xml_document& document) {
  const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size());
  if (parsed) return std::nullopt;
  const auto line = std::ranges::count(text.substr(0, parsed.offset), '\n') + 1;
  return Label(fmt::format("{}, line {}", file.string(), line),
               fmt::format("the XML is damaged ({})", parsed.description()));
}

std::optional<Label> parseJson(std::string_view text, const fs::path& file, nlohmann::json& root) {
  try {
    root = nlohmann::json::parse(text);
    return std::nullopt;
  } catch (const nlohmann::json::exception& error) {
    // The parser quotes what it read last, which may be a whole image in base64.
    constexpr std::size_t kLongest = 200;
    const bool encoding = std::string_view(error.what()).find("UTF-8") != std::string_view::npos;
    return Label(
        file, fmt::format("it is not one whole JSON value ({}){}", std::string_view(error.what()).substr(0, kLongest),
                          encoding ? "; save it as UTF-8" : ""));
  }
}

bool isLabelme(const nlohmann::json& root) { return fieldOf(root, "shapes").is_array(); }

/// A folder of labels may also hold a COCO file of a gigabyte, which should not be read for nothing.
bool startsAsLabelme(const fs::path& file) {
  std::string start(std::size_t{1} << 16, '\0');
  std::ifstream stream(file, std::ios::binary);
  if (!stream) fail(ErrorKind::File, "cannot read {}: {}", file.string(), std::generic_category().message(errno));
  start.resize(stream.read(start.data(), std::ssize(start)).gcount());
  std::erase(start, '\0');  // So that UTF-16 gets its message.
  return std::ranges::any_of(std::array{R"("shapes")", R"("imagePath")", R"("imageData")"},
                             [&](const char* key) { return start.find(key) != std::string::npos; });
}

/// A labelme file is named after its image, and its `imagePath` goes stale when either is moved. Where the two names
/// agree, that path adds the extension, and the folders if it leads to the image or nothing else tells them.
ImageLabels readNamedLabelme(const nlohmann::json& root, const fs::path& folder, const fs::path& file) {
  ImageLabels image = readLabelme(root, file);
  const fs::path own = file.lexically_relative(folder).replace_extension();
  const fs::path imagePath = image.otherName;
  image.name = own;
  if (imagePath.stem() != own.filename()) return image;
  std::error_code error;
  const bool trusted = tellingParts(own.native()).size() == 1 || fs::exists(file.parent_path() / imagePath, error);
  image.otherName = own.parent_path() / imagePath.filename();
  image.name = trusted ? (own.parent_path() / imagePath).lexically_normal().string() : image.otherName;
  return image;
}

Truth readFile(const fs::path& file);

/// A file for each image, named after it. Where an image has several kinds, the first that is read here counts.
class FolderReader {
 public:
  explicit FolderReader(const fs::path& folder) : folder_(folder), files_(filesUnder(folder)) {}

  Truth read() {
    for (const fs::path& file : filesOfType(".xml")) addXml(file);
    LegendFinder legends(truth_);
    const std::set<std::vector<std::string>> inVoc = labelled_;
    for (const fs::path& file : filesOfType(".txt")) {
      if (namesClassList(file) || inVoc.contains(tellingParts(nameOf(file)))) continue;
      add(file, readYolo(readTextFile(file), file, legends.find(file.parent_path(), folder_)));
    }
    addLabelme();
    if (!std::ranges::all_of(truth_.images, &ImageLabels::stray)) return std::move(truth_);
    if (cvat_.size() == 1) return readFile(cvat_[0]);
    fail(ErrorKind::File, "the folder {} holds no boxes in VOC .xml, YOLO .txt or labelme .json files{}",
         folder_.string(), hint());
  }

 private:
  [[nodiscard]] std::vector<fs::path> filesOfType(std::string_view extension) const {
    std::vector<fs::path> files;
    std::ranges::copy_if(files_, std::back_inserter(files),
                         [&](const fs::path& file) { return media::lowerCaseExtension(file) == extension; });
    return files;
  }

  [[nodiscard]] std::string nameOf(const fs::path& file) const {
    return file.lexically_relative(folder_).replace_extension();
  }

  void add(const fs::path& file, ImageLabels image) {
    if (!image.stray || media::lowerCaseExtension(file) == ".xml") labelled_.insert(tellingParts(nameOf(file)));
    if (image.name.empty()) image.name = nameOf(file);
    truth_.images.push_back(std::move(image));
    truth_.files.push_back(file);
  }

  void addDamaged(const fs::path& file, const Label& damage) {
    add(file, {.name = {}, .origin = file, .stray = true, .labels = {damage}});
  }

  void addXml(const fs::path& file) {
    pugi::xml_document document;
    if (const auto damage = parseXml(readTextFile(file), file, document)) return addDamaged(file, *damage);
    if (const pugi::xml_node root = document.child("annotation")) add(file, readVoc(root, file));
    if (!document.child("annotations").empty()) cvat_.push_back(file);
  }

  void addLabelme() {
    const std::set<std::vector<std::string>> inOthers = labelled_;
    const std::size_t others = truth_.images.size();
    std::vector<std::string> passedOver;
    for (const fs::path& file : filesOfType(".json")) {
      if (!startsAsLabelme(file)) continue;
      nlohmann::json root;
      if (inOthers.contains(tellingParts(nameOf(file)))) {
        passedOver.push_back(file);
      } else if (const auto damage = parseJson(readTextFile(file), file, root)) {
        addDamaged(file, *damage);
      } else if (isLabelme(root)) {
        add(file, readNamedLabelme(root, folder_, file));
      }
    }
    // Text beside an image that has a labelme file is a caption, and not its labels.
    const auto isCaption = [&](const ImageLabels& image) {
      const std::vector<std::string> key = tellingParts(image.name);
      return image.stray && labelled_.contains(key) && !inOthers.contains(key);
    };
    const auto end = truth_.images.begin() + static_cast<std::ptrdiff_t>(others);
    truth_.images.erase(std::remove_if(truth_.images.begin(), end, isCaption), end);
    if (passedOver.empty()) return;
    truth_.notes.push_back(fmt::format("{} passed over for a VOC or YOLO file of the same name ({})",
                                       counted(passedOver.size(), "labelme file"), listSome(passedOver, 1)));
  }

  /// A file is advised only after it has been read.
  [[nodiscard]] std::string hint() const {
    constexpr std::size_t kMaxTried = 20;
    std::vector<fs::path> wholes = cvat_;
    for (const char* extension : {".json", ".csv"})
      std::ranges::copy(filesOfType(extension), std::back_inserter(wholes));
    wholes.resize(std::min(wholes.size(), kMaxTried));
    std::string cause;
    for (const fs::path& file : wholes) {
      try {
        readFile(file);
        return fmt::format("; for COCO, CSV or CVAT name the file itself, such as {}", file.string());
      } catch (const Error& error) {
        if (cause.empty()) cause = fmt::format(" ({})", error.what());
      }
    }
    for (const ImageLabels& image : truth_.images) {
      if (cause.empty() && !image.labels.empty())
        cause = fmt::format(" ({}: {})", image.labels[0].origin, image.labels[0].problem);
    }
    return cause;
  }

  fs::path folder_;
  std::vector<fs::path> files_;
  Truth truth_;
  std::set<std::vector<std::string>> labelled_;
  std::vector<fs::path> cvat_;
};

Truth readXmlFile(std::string_view text, const fs::path& file) {
  pugi::xml_document document;
  if (const auto damage = parseXml(text, file, document))
    fail(ErrorKind::File, "{}: {}", damage->origin, damage->problem);
  if (const pugi::xml_node root = document.child("annotations")) return {readCvat(root, file), {file}};
  const pugi::xml_node root = document.child("annotation");
  if (!root) {
    fail(ErrorKind::File,
         "{} is XML but not Pascal VOC, which starts with <annotation>, nor CVAT's, with <annotations>", file.string());
  }
  Truth truth{{readVoc(root, file)}, {file}};
  truth.images[0].name = file.stem();
  return truth;
}

Truth readJsonFile(std::string_view text, const fs::path& file) {
  nlohmann::json root;
  if (const auto damage = parseJson(text, file, root)) fail(ErrorKind::File, "{}: {}", damage->origin, damage->problem);
  if (fieldOf(root, "images").is_array() && fieldOf(root, "annotations").is_array())
    return {readCoco(root, file), {file}};
  if (isLabelme(root)) return {{readNamedLabelme(root, file.parent_path(), file)}, {file}};
  const bool tasks =
      root.is_array() && !root.empty() && (root[0].contains("data") || root[0].contains("annotation_id"));
  if (tasks)
    fail(ErrorKind::File, "{} is Label Studio's own JSON; export it as COCO, YOLO or Pascal VOC", file.string());
  fail(ErrorKind::File,
       "{} is JSON but not a COCO data set, which has the lists 'images' and 'annotations', nor labelme's, with "
       "'shapes'",
       file.string());
}

Truth readFile(const fs::path& file) {
  if (namesYaml(file)) return readYoloDataset(file);
  const std::string text = readTextFile(file);
  const std::string_view start = trimmed(text);
  const std::string extension = media::lowerCaseExtension(file);
  if (start.empty()) fail(ErrorKind::File, "{} is empty", file.string());
  if (start.starts_with("PK\3\4") && extension == ".zip")
    fail(ErrorKind::File, "{} is an archive; unpack it, and name the labels in it", file.string());
  if (start.starts_with('<') || extension == ".xml") return readXmlFile(text, file);
  requireText(text, file);
  if (start.starts_with('{') || extension == ".json") return readJsonFile(text, file);
  if (extension == ".txt") {
    Truth truth{{}, {file}};
    const fs::path folder = file.parent_path() / ".";
    ImageLabels& image = truth.images.emplace_back(readYolo(text, file, LegendFinder(truth).find(folder, folder)));
    image.name = file.stem();
    // A table saved as text starts with its header, which is no box.
    if (!image.stray && !image.labels[0].className.empty()) return truth;
  }
  return readCsv(text, file);
}

/// A box may have been dragged from any corner.
void turnForwards(cv::Rect2d& box) {
  if (box.width < 0 || box.height < 0) box = {box.tl(), box.br()};
}

}  // namespace

Truth readTruth(const fs::path& path) {
  Truth truth = fs::is_directory(path) ? FolderReader(path).read() : readFile(path);
  dropOpenShapes(truth);
  for (ImageLabels& image : truth.images) {
    for (Label& label : image.labels) turnForwards(label.box);
  }
  mergeSpellings(truth.images);
  notePolygons(truth);
  return truth;
}

}  // namespace fragsight::labels
