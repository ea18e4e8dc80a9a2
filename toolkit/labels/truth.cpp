#include "toolkit/labels/truth.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/labels/text.hpp"

namespace fragsight::labels {
namespace {

/// The boxes to be found in each class, by its name in lower case.
std::map<std::string, std::size_t> countClasses(const Truth& truth) {
  std::map<std::string, std::size_t> counts;
  for (const ImageLabels& image : truth.images) {
    for (const Label& label : image.labels) {
      if (!label.className.empty() && label.role == BoxRole::Object) ++counts[lowerCased(label.className)];
    }
  }
  return counts;
}

std::string listClasses(const std::map<std::string, std::size_t>& counts) {
  constexpr std::size_t kMaxListed = 100;
  std::vector<std::string> classes;
  classes.reserve(counts.size());
  for (const auto& [name, count] : counts) classes.push_back(fmt::format("{} ({})", name, counted(count, "box")));
  return listSome(classes, kMaxListed);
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

std::vector<std::string> classesOf(const Truth& truth) {
  std::map<std::string, std::string> spellings;
  for (const ImageLabels& image : truth.images) {
    for (const Label& label : image.labels) {
      if (!label.className.empty() && label.role == BoxRole::Object)
        spellings.try_emplace(lowerCased(label.className), label.className);
    }
  }
  std::vector<std::string> classes;
  classes.reserve(spellings.size());
  for (const auto& [key, spelling] : spellings) classes.push_back(spelling);
  return classes;
}

std::string keepClasses(Truth& truth, const LabelOptions& choice) {
  const std::map<std::string, std::size_t> counts = countClasses(truth);
  if (choice.allClasses || (choice.classes.empty() && counts.size() <= 1)) return {};
  if (choice.classes.empty()) {
    fail(ErrorKind::Argument, "the boxes are of several classes: {}; choose with --class NAME, or give --all-classes",
         listClasses(counts));
  }
  std::set<std::string> kept;
  std::map<std::string, std::size_t> others = counts;
  for (const std::string& name : choice.classes) {
    const auto found = classCalled(truth, name);
    if (!found) {
      const bool unnamed = !counts.empty() && std::ranges::all_of(counts, [](const auto& count) {
        return numberIn(count.first).has_value();
      });
      fail(ErrorKind::Argument, "no box is of the class '{}'; {}{}", name,
           counts.empty() ? "no box has a class" : "there are " + listClasses(counts),
           unnamed && !numberIn(name) ? "; give its number, or for YOLO a classes.txt or a data.yaml with 'names'"
                                      : encodingAdvice(name));
    }
    kept.insert(*found);
    others.erase(*found);
  }
  for (ImageLabels& image : truth.images) {
    std::erase_if(image.labels, [&](const Label& label) {
      return !label.className.empty() && !kept.contains(lowerCased(label.className));
    });
    for (Label& label : image.labels) {
      if (counts.size() > 1 && label.className.empty() && label.role == BoxRole::Object && label.problem.empty())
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

std::string listSome(std::span<const std::string> names, std::size_t maxNames) {
  const std::string first = fmt::format("{}", fmt::join(names.first(std::min(maxNames, names.size())), ", "));
  return names.size() > maxNames ? fmt::format("{} and {} more", first, names.size() - maxNames) : first;
}

}  // namespace fragsight::labels
