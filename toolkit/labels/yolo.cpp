#include <algorithm>
#include <cmath>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/labels/formats.hpp"
#include "toolkit/labels/shapes.hpp"
#include "toolkit/labels/text.hpp"

namespace fragsight::labels {
namespace {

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
    label.box = *boxAround(values);
  } else {
    label.box = {values[0] - values[2] / 2, values[1] - values[3] / 2, values[2], values[3]};
  }
}

void nameClass(std::string_view word, const YoloLegend& legend, Label& label) {
  const auto number = numberIn(word);
  label.className = label.classNumber = number ? fmt::format("{}", *number) : std::string(word);
  const auto name = number ? legend.classes.find(static_cast<int>(*number)) : legend.classes.end();
  if (name != legend.classes.end()) label.className = name->second;
}

std::vector<std::string_view> wordsOf(std::string_view line) {
  const auto partedBy = [line](std::string_view separators) {
    std::vector<std::string_view> words = split(line, separators);
    std::erase(words, "");
    return words;
  };
  const auto isFraction = [](std::string_view word) { return std::abs(numberIn(word).value_or(2)) < 2; };
  std::vector<std::string_view> spaced = partedBy(" \t");
  if (spaced.size() >= 5 && !spaced[0].ends_with(',') && !spaced[0].ends_with(';')) return spaced;
  // A spreadsheet saves other separators. They count only where the line is then surely a box.
  for (const std::string_view separators : {" \t;", " \t,"}) {
    std::vector<std::string_view> words = partedBy(separators);
    if (words.size() >= 5 && numberIn(words[0]) && std::all_of(words.begin() + 1, words.end(), isFraction))
      return words;
  }
  return spaced;
}

}  // namespace

ImageLabels readYolo(std::string_view text, const std::string& file, const YoloLegend& legend) {
  ImageLabels image{.name = {}, .origin = file, .fractions = true, .stray = !trimmed(text).empty()};
  if (text.find('\0') != std::string_view::npos) {
    image.labels.emplace_back(file, "it is UTF-16 or not text; save it as UTF-8");
    return image;
  }
  for (int number = 0; const std::string_view line : split(text, "\n")) {
    ++number;
    const std::vector<std::string_view> words = wordsOf(trimmed(line.substr(0, line.find('#'))));
    if (words.empty()) continue;
    Label& label = image.labels.emplace_back(fmt::format("{}, line {}", file, number));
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
