#include <algorithm>
#include <array>
#include <cmath>

#include "apps/labels/formats.hpp"
#include "apps/labels/text.hpp"
#include "engine/fail.hpp"

namespace fragsight::labels {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 6> kLegends{"classes.txt", "obj.names",    "classes.names",
                                                   "data.yaml",   "dataset.yaml", "data.yml"};

std::string unquoted(std::string_view text) {
  text = trimmed(text);
  const bool quoted = text.size() >= 2 && (text.front() == '"' || text.front() == '\'') && text.back() == text.front();
  return std::string(quoted ? text.substr(1, text.size() - 2) : text);
}

/// The value of `names`, which is a list or a map from numbers, on one line or many.
std::vector<std::string> classesInYaml(const std::string& text) {
  constexpr std::string_view kKey = "\nnames:";
  constexpr int kMostClasses = 100000;
  const std::size_t key = text.find(kKey);
  if (key == std::string::npos) return {};
  std::string_view value = trimmed(std::string_view(text).substr(key + kKey.size()));
  const bool bracketed = value.starts_with('[') || value.starts_with('{');
  if (bracketed) value = value.substr(1, value.find_first_of("]}") - 1);
  std::vector<std::string> classes;
  for (std::string_view item : split(value, bracketed ? "," : "\n")) {
    item = trimmed(item.substr(0, item.find(" #")));
    if (item.empty() || item.starts_with('#')) continue;
    const std::size_t colon = item.find(':');
    const double number = colon == std::string_view::npos ? -1 : numberIn(item.substr(0, colon)).value_or(-1);
    if (number >= 0 && number < kMostClasses) {
      const auto index = static_cast<std::size_t>(number);
      classes.resize(std::max(classes.size(), index + 1));
      classes[index] = unquoted(item.substr(colon + 1));
    } else if (bracketed || item.starts_with("- ")) {
      classes.push_back(unquoted(item.substr(bracketed ? 0 : 2)));
    } else {
      break;
    }
  }
  return classes;
}

bool isYaml(const fs::path& file) { return file.extension().string().starts_with(".y"); }

YoloLegend readLegend(const fs::path& file) {
  const std::string text = readTextFile(file);
  if (isYaml(file)) return {classesInYaml('\n' + text), text.find("kpt_shape:") != std::string::npos, file};
  YoloLegend legend{.classes = {}, .file = file};
  for (const std::string_view line : split(trimmed(text), "\n")) legend.classes.emplace_back(trimmed(line));
  return legend;
}

/// As pose data sets write them: after the box, each point's x, y and a visibility of 0, 1 or 2.
bool hasVisibilities(const std::vector<double>& values) {
  bool seen = false;
  for (std::size_t i = 6; i < values.size(); i += 3) {
    if (values[i] != 0 && values[i] != 1 && values[i] != 2) return false;
    seen = seen || values[i] == 2;
  }
  return seen;
}

/// `values` follow the class: a centre and a size, or a polygon's corners; then perhaps a score.
void readShape(std::vector<double> values, bool keypoints, Label& label) {
  constexpr double kFarOutside = 2;
  const auto isFar = [](double value) { return std::abs(value) >= kFarOutside; };
  const bool polygon = values.size() >= 6 && !keypoints;
  const bool withKeypoints = polygon && hasVisibilities(values);
  const bool withId = polygon && values.size() == 6 && values[5] >= 1 && values[5] == std::floor(values[5]);
  values.resize(polygon ? values.size() / 2 * 2 : 4);
  const bool inPixels = std::ranges::any_of(std::span(values).first(4), isFar);
  if (withKeypoints && !inPixels) {
    label.problem = "it is no polygon; for a box with keypoints, put kpt_shape in a data.yaml beside the labels";
  } else if (withId && !inPixels) {
    label.problem =
        "it looks like a box with a score and a track's id; remove the id, or give a triangle a fourth corner";
  } else if (std::ranges::any_of(values, isFar)) {
    label.problem = "its numbers must be parts of the image's width and height, from 0 to 1";
  } else if (polygon) {
    label.polygon = true;
    cv::Point2d least(values[0], values[1]);
    cv::Point2d most = least;
    for (std::size_t i = 2; i < values.size(); i += 2) {
      least = {std::min(least.x, values[i]), std::min(least.y, values[i + 1])};
      most = {std::max(most.x, values[i]), std::max(most.y, values[i + 1])};
    }
    label.box = {least, most};
  } else {
    label.box = {values[0] - values[2] / 2, values[1] - values[3] / 2, values[2], values[3]};
  }
}

void nameClass(std::string_view word, const YoloLegend& legend, Label& label) {
  const auto number = numberIn(word);
  label.className = label.classNumber = number ? fmt::format("{}", *number) : std::string(word);
  if (!number || *number < 0 || *number >= static_cast<double>(legend.classes.size())) return;
  const std::string& name = legend.classes[static_cast<std::size_t>(*number)];
  if (!name.empty()) label.className = name;
}

}  // namespace

YoloLegend findYoloLegend(const fs::path& folder) {
  std::error_code error;
  fs::path place = fs::weakly_canonical(fs::absolute(folder / "."), error);
  YoloLegend nearest;
  for (int up = 0; up <= 2; ++up, place = place.parent_path()) {
    for (const std::string_view name : kLegends) {
      if (!fs::is_regular_file(place / name, error)) continue;
      const YoloLegend legend = readLegend(place / name);
      if (nearest.file.empty()) nearest = legend;
      // A list of names cannot tell of keypoints, so the search goes on to the first YAML file.
      nearest.keypoints = legend.keypoints;
      if (isYaml(name)) return nearest;
    }
  }
  return nearest;
}

bool namesYoloLegend(const fs::path& path) {
  return std::ranges::find(kLegends, path.filename().string()) != kLegends.end();
}

ImageLabels readYolo(std::string_view text, const std::string& file, const YoloLegend& legend) {
  ImageLabels image{.name = {}, .origin = file, .fractions = true, .stray = !trimmed(text).empty()};
  if (text.find('\0') != std::string_view::npos) {
    image.labels.push_back({.origin = file, .problem = "it is UTF-16 or not text; save it as UTF-8"});
    return image;
  }
  for (int number = 0; const std::string_view line : split(text, "\n")) {
    ++number;
    std::vector<std::string_view> words = split(trimmed(line.substr(0, line.find('#'))), " \t");
    std::erase(words, "");
    if (words.empty()) continue;
    Label& label = image.labels.emplace_back(Label{fmt::format("{}, line {}", file, number)});
    std::vector<double> values;
    for (const std::string_view word : std::span(words).subspan(1)) {
      if (const auto value = numberIn(word)) values.push_back(*value);
    }
    if (values.size() < 4 || values.size() + 1 != words.size()) {
      label.problem = "it is not a class and then the numbers centre x, centre y, width and height";
      continue;
    }
    image.stray = false;
    nameClass(words[0], legend, label);
    readShape(std::move(values), legend.keypoints, label);
  }
  return image;
}

void notePolygons(Truth& truth) {
  std::vector<std::string> origins;
  for (const ImageLabels& image : truth.images) {
    for (const Label& label : image.labels) {
      if (label.polygon) origins.push_back(label.origin);
    }
  }
  if (origins.empty()) return;
  truth.notes.push_back(fmt::format(
      "{} read as polygons ({}); if each is a box and then keypoints, put kpt_shape in a data.yaml beside them",
      counted(origins.size(), "line"), listSome(origins, 1)));
}

}  // namespace fragsight::labels
