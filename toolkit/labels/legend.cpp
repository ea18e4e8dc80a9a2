#include "toolkit/labels/legend.hpp"

#include <algorithm>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/labels/text.hpp"

namespace fragsight::labels {
namespace {

namespace fs = std::filesystem;

// Of two in one folder the earlier here counts.
constexpr std::array<std::string_view, 4> kClassLists{"classes.txt", "obj.names", "classes.names", "_darknet.labels"};
constexpr std::array<std::string_view, 4> kDataYamls{"data.yaml", "dataset.yaml", "data.yml", "dataset.yml"};

const fs::path* firstCalled(std::span<const fs::path> files, std::span<const std::string_view> names) {
  for (const std::string_view name : names) {
    for (const fs::path& file : files) {
      if (lowerCased(file.filename().native()) == name) return &file;
    }
  }
  return nullptr;
}

/// In lower case before upper.
std::vector<fs::path> legendFilesIn(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path& file = entry->path();
    const bool fits = namesClassList(file) || (namesYaml(file) && !file.filename().native().starts_with('.'));
    if (fits && entry->is_regular_file(ignored)) files.push_back(file);
  }
  std::ranges::sort(files, std::greater());
  return files;
}

}  // namespace

YoloLegend legendOf(const DataYaml& data, const fs::path& file, Truth& truth) {
  truth.files.push_back(file);
  const int count = data.classes.empty() ? 0 : data.classes.rbegin()->first + 1;
  if (count > 0 && data.classCount && data.classCount != count && data.classCount != std::ssize(data.classes)) {
    truth.notes.push_back(fmt::format("{}: nc is {}, but it has {}; check the commas and quotes in 'names'",
                                      file.string(), *data.classCount, counted(data.classes.size(), "name")));
  }
  return {data.classes, data.keypoints};
}

bool namesClassList(const fs::path& file) { return firstCalled({&file, 1}, kClassLists) != nullptr; }

const YoloLegend& LegendFinder::find(const fs::path& folder, const fs::path& top) {
  std::error_code error;
  fs::path place = fs::weakly_canonical(fs::absolute(folder / "."), error);
  const YoloLegend* names = nullptr;
  const YoloLegend* yaml = nullptr;
  // A list of names cannot tell of keypoints, so the search goes on to the first YAML file.
  for (int up = 0; up <= 2 && yaml == nullptr; ++up, place = place.parent_path()) {
    const Place& found = placeAt(place);
    yaml = found.yaml;
    if (names == nullptr) names = found.list != nullptr ? found.list : yaml;
  }
  const bool belowTop = folder.lexically_relative(top) != "." && folder.has_relative_path();
  if (names == nullptr && belowTop) return find(folder.parent_path(), top);
  const bool keypoints = yaml != nullptr && yaml->keypoints;
  const auto [legend, fresh] = combined_.try_emplace({names, keypoints});
  if (fresh && names != nullptr) legend->second = {names->classes, keypoints};
  return legend->second;
}

const LegendFinder::Place& LegendFinder::placeAt(const fs::path& folder) {
  const auto [entry, fresh] = places_.try_emplace(folder);
  Place& place = entry->second;
  if (!fresh) return place;
  const std::vector<fs::path> files = legendFilesIn(folder);
  if (const fs::path* list = firstCalled(files, kClassLists)) place.list = readList(*list);
  const fs::path* yaml = firstCalled(files, kDataYamls);
  place.yaml = yaml != nullptr ? readYaml(*yaml) : readOtherYaml(files);
  return place;
}

const YoloLegend* LegendFinder::readList(const fs::path& file) {
  const std::string text = readTextFile(file);
  YoloLegend& legend = byFile_[file];
  truth_.files.push_back(file);
  if (text.find('\0') != std::string::npos) {
    truth_.notes.push_back(file.string() + " is UTF-16, so the classes have only numbers; save it as UTF-8");
    return &legend;
  }
  int number = 0;
  for (const std::string_view line : split(trimmed(text), "\n")) {
    if (!trimmed(line).empty()) legend.classes.emplace(number, trimmed(line));
    ++number;
  }
  if (!legend.classes.empty() && number != std::ssize(legend.classes)) {
    truth_.notes.push_back(
        fmt::format("{}: each empty line takes a class's number, so '{}' is {}; remove them if that is not meant",
                    file.string(), legend.classes.rbegin()->second, number - 1));
  }
  return &legend;
}

const YoloLegend* LegendFinder::readYaml(const fs::path& file) {
  YoloLegend& legend = byFile_[file];
  try {
    legend = legendOf(readDataYaml(file), file, truth_);
  } catch (const Error& error) {
    // The boxes are still good, and a class can be chosen by its number.
    truth_.files.push_back(file);
    truth_.notes.push_back(fmt::format("{}; nothing is taken from this file", error.what()));
  }
  return &legend;
}

/// A data set's file is often named after it. It counts if no other in the folder names other classes.
const YoloLegend* LegendFinder::readOtherYaml(std::span<const fs::path> files) {
  std::vector<std::pair<fs::path, DataYaml>> found;
  for (const fs::path& file : files) {
    if (!namesYaml(file)) continue;
    try {
      if (DataYaml data = readDataYaml(file); !data.classes.empty()) found.emplace_back(file, std::move(data));
    } catch (const Error&) {
      continue;  // It is some other program's.
    }
  }
  if (found.empty()) return nullptr;
  const auto& [file, data] = found.front();
  for (const auto& [otherFile, other] : found) {
    if (other.classes == data.classes) continue;
    truth_.notes.push_back(
        fmt::format("{} and {} name different classes, so neither counts; call the right one data.yaml",
                    otherFile.string(), file.string()));
    return nullptr;
  }
  return &(byFile_[file] = legendOf(data, file, truth_));
}

}  // namespace fragsight::labels
