#include "apps/labels/truth.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "apps/labels/formats.hpp"
#include "apps/labels/pairing.hpp"
#include "apps/labels/text.hpp"
#include "apps/media/sources.hpp"
#include "engine/fail.hpp"

namespace fragsight::labels {
namespace {

namespace fs = std::filesystem;

/// Links are followed as in a folder of images: all but those to a folder on the way here, which would loop.
std::vector<fs::path> filesUnder(const fs::path& folder) {
  using enum fs::directory_options;
  std::vector<fs::path> files;
  std::vector<fs::path> above{fs::canonical(folder)};
  for (fs::recursive_directory_iterator entry(folder, skip_permission_denied | follow_directory_symlink);
       entry != fs::recursive_directory_iterator(); ++entry) {
    std::error_code error;
    const bool hidden = entry->path().filename().string().starts_with('.');
    if (!hidden && entry->is_directory(error)) {
      above.resize(entry.depth() + 1);
      above.push_back(fs::canonical(entry->path(), error));
      if (std::ranges::count(above, above.back()) == 1) continue;
    }
    entry.disable_recursion_pending();
    if (!hidden && entry->is_regular_file(error)) files.push_back(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

/// A file for each image, named after it. Where an image has both kinds, the YOLO file is taken for a converted copy.
Truth readFolder(const fs::path& folder) {
  Truth truth;
  const std::vector<fs::path> files = filesUnder(folder);
  const auto nameOf = [&](const fs::path& file) {
    return file.lexically_relative(folder).replace_extension().string();
  };
  std::set<std::vector<std::string>> inVoc;
  const auto add = [&](const fs::path& file, ImageLabels image) {
    image.name = nameOf(file);
    truth.images.push_back(std::move(image));
    truth.files.push_back(file);
  };
  for (const fs::path& file : files) {
    if (media::lowerCaseExtension(file) != ".xml") continue;
    if (auto image = readVoc(readTextFile(file), file)) {
      add(file, std::move(*image));
      inVoc.insert(tellingParts(nameOf(file)));
    }
  }
  std::map<fs::path, YoloLegend> legends;
  for (const fs::path& file : files) {
    if (media::lowerCaseExtension(file) != ".txt" || namesYoloLegend(file)) continue;
    if (inVoc.contains(tellingParts(nameOf(file)))) continue;
    const auto [legend, fresh] = legends.try_emplace(file.parent_path());
    if (fresh) truth.files.push_back((legend->second = findYoloLegend(file.parent_path())).file);
    add(file, readYolo(readTextFile(file), file, legend->second));
  }
  if (std::ranges::all_of(truth.images, &ImageLabels::stray)) {
    const auto whole = std::ranges::find_if(files, [](const fs::path& file) {
      return media::lowerCaseExtension(file) == ".json" || media::lowerCaseExtension(file) == ".csv";
    });
    std::string hint;
    for (const ImageLabels& image : truth.images) {
      if (!image.labels.empty()) hint = fmt::format(" ({}: {})", image.labels[0].origin, image.labels[0].problem);
    }
    if (whole != files.end()) hint = fmt::format("; for COCO or CSV name the file itself, such as {}", whole->string());
    fail(ErrorKind::File, "the folder {} holds no boxes in VOC .xml or YOLO .txt files{}", folder.string(), hint);
  }
  return truth;
}

Truth readFile(const fs::path& file) {
  const std::string text = readTextFile(file);
  const std::string_view start = trimmed(text);
  if (start.empty()) fail(ErrorKind::File, "{} is empty", file.string());
  const auto alone = [&](ImageLabels image, const fs::path& legend) {
    image.name = file.stem();
    return Truth{{std::move(image)}, {file, legend}};
  };
  if (start.starts_with('<') || media::lowerCaseExtension(file) == ".xml") {
    const auto image = readVoc(text, file);
    if (!image) fail(ErrorKind::File, "{} is XML but not Pascal VOC, which starts with <annotation>", file.string());
    if (image->stray) fail(ErrorKind::File, "{}: {}", image->labels[0].origin, image->labels[0].problem);
    return alone(*image, {});
  }
  if (text.find('\0') != std::string::npos)
    fail(ErrorKind::File, "{} is UTF-16, a workbook or not text; save it as UTF-8, a table as CSV", file.string());
  if (start.starts_with('{') || media::lowerCaseExtension(file) == ".json") return {readCoco(text, file), {file}};
  if (media::lowerCaseExtension(file) == ".txt") {
    const YoloLegend legend = findYoloLegend(file.parent_path());
    const ImageLabels image = readYolo(text, file, legend);
    // A table saved as text starts with its header, which is no box.
    if (!image.stray && !image.labels[0].className.empty()) return alone(image, legend.file);
  }
  return readCsv(text, file);
}

/// A box may have been dragged from any corner.
void turnForwards(cv::Rect2d& box) {
  if (box.width < 0 || box.height < 0) box = {box.tl(), box.br()};
}

/// The boxes to be found in each class, by its name in lower case.
std::map<std::string, std::size_t> countClasses(const Truth& truth) {
  std::map<std::string, std::size_t> counts;
  for (const ImageLabels& image : truth.images) {
    for (const Label& label : image.labels) {
      if (!label.className.empty() && label.role == Role::Object) ++counts[lowerCased(label.className)];
    }
  }
  return counts;
}

std::string listClasses(const std::map<std::string, std::size_t>& counts) {
  constexpr std::size_t kMostListed = 100;
  std::vector<std::string> classes;
  classes.reserve(counts.size());
  for (const auto& [name, count] : counts) classes.push_back(fmt::format("{} ({})", name, counted(count, "box")));
  return listSome(classes, kMostListed);
}

/// The class that has this name, or else this number.
std::optional<std::string> classCalled(const Truth& truth, const std::string& word) {
  std::optional<std::string> numbered;
  for (const ImageLabels& image : truth.images) {
    for (const Label& label : image.labels) {
      if (lowerCased(label.className) == lowerCased(word)) return lowerCased(word);
      if (label.classNumber == word) numbered = lowerCased(label.className);
    }
  }
  return numbered;
}

}  // namespace

Truth readTruth(const fs::path& path) {
  Truth truth = fs::is_directory(path) ? readFolder(path) : readFile(path);
  for (ImageLabels& image : truth.images) {
    for (Label& label : image.labels) turnForwards(label.box);
  }
  mergeSpellings(truth.images);
  notePolygons(truth);
  return truth;
}

std::string keepClasses(Truth& truth, const ClassChoice& choice) {
  const std::map<std::string, std::size_t> counts = countClasses(truth);
  if (choice.all || (choice.names.empty() && counts.size() <= 1)) return {};
  if (choice.names.empty()) {
    fail(ErrorKind::Argument, "the boxes are of several classes: {}; choose with --class NAME, or give --all-classes",
         listClasses(counts));
  }
  std::set<std::string> kept;
  std::map<std::string, std::size_t> others = counts;
  for (const std::string& name : choice.names) {
    const auto found = classCalled(truth, name);
    if (!found) {
      fail(ErrorKind::Argument, "no box is of the class '{}'; {}{}", name,
           counts.empty() ? "no box has a class" : "there are " + listClasses(counts), encodingAdvice(name));
    }
    kept.insert(*found);
    others.erase(*found);
  }
  for (ImageLabels& image : truth.images) {
    std::erase_if(image.labels, [&](const Label& label) {
      return !label.className.empty() && !kept.contains(lowerCased(label.className));
    });
    for (Label& label : image.labels) {
      if (counts.size() > 1 && label.className.empty() && label.role == Role::Object && label.problem.empty())
        label.problem = "it has no class";
    }
  }
  return others.empty() ? "" : "the other classes count as background: " + listClasses(others);
}

std::vector<Label> placeOn(const ImageLabels& image, cv::Size size) {
  const cv::Size recorded = image.recordedSize.empty() ? size : image.recordedSize;
  const cv::Size2d unit = image.fractions ? cv::Size(1, 1) : recorded;
  const double across = size.width / unit.width;
  const double down = size.height / unit.height;
  const auto hasShapeOf = [&](cv::Size other) { return std::abs(size.aspectRatio() / other.aspectRatio() - 1) < 0.01; };
  std::string problem;
  if (!hasShapeOf(recorded)) {
    problem = fmt::format("it was drawn on a {}x{} image, and this one is {}x{}", recorded.width, recorded.height,
                          size.width, size.height);
    if (hasShapeOf({recorded.height, recorded.width}))
      problem += "; one of the two programs ignores the photograph's EXIF rotation, so save it upright and label that";
  }
  std::vector<Label> labels = image.labels;
  for (Label& label : labels) {
    label.box = {label.box.x * across, label.box.y * down, label.box.width * across, label.box.height * down};
    if (label.problem.empty()) label.problem = problem;
  }
  return labels;
}

std::string flawOf(const cv::Rect2d& box, cv::Size image) {
  if (box.empty()) return "it has no area";
  if (!(box & cv::Rect2d({}, cv::Size2d(image))).empty()) return {};
  return fmt::format("it lies outside the {}x{} image", image.width, image.height);
}

std::string listSome(std::span<const std::string> names, std::size_t most) {
  const std::string first = fmt::format("{}", fmt::join(names.first(std::min(most, names.size())), ", "));
  return names.size() > most ? fmt::format("{} and {} more", first, names.size() - most) : first;
}

std::string counted(std::size_t count, std::string_view noun) {
  const char* plural = noun.ends_with('x') ? "es" : "s";
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : plural);
}

}  // namespace fragsight::labels
