#include "toolkit/evaluation/class_names.hpp"

#include <set>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"

namespace fragsight::evaluation {
namespace {

/// Gives the labels' spelling of each class, by its comparable name.
std::map<std::string, std::string> unifySpellings(labels::Truth& truth) {
  std::map<std::string, std::string> spellings;
  for (const std::string& name : labels::classesOf(truth)) spellings.try_emplace(comparableName(name), name);
  const std::string only = spellings.size() == 1 ? spellings.begin()->second : "";
  for (labels::ImageLabels& image : truth.images) {
    for (labels::Label& label : image.labels) {
      const auto known = spellings.find(comparableName(label.className));
      if (known != spellings.end()) label.className = known->second;
      if (label.className.empty()) label.className = only;
      if (label.className.empty() && spellings.size() > 1 && label.role == BoxRole::Object && label.problem.empty())
        label.problem = "it has no class";
    }
  }
  return spellings;
}

std::set<std::string> classesIn(const std::vector<ImageDetections>& results) {
  std::set<std::string> found;
  for (const ImageDetections& result : results) {
    for (const ScoredBox& detection : result.detections) found.insert(detection.className);
  }
  return found;
}

}  // namespace

void matchClasses(labels::Truth& truth, std::vector<ImageDetections>& results, const Reporter& report) {
  const std::map<std::string, std::string> spellings = unifySpellings(truth);
  const std::set<std::string> found = classesIn(results);
  const bool alone = found.size() == 1 && spellings.size() <= 1;
  if (alone && !spellings.empty() && !spellings.contains(comparableName(*found.begin())))
    report(fmt::format("the results' {} is taken for the labels' {}", *found.begin(), spellings.begin()->second));
  std::set<std::string> lacking;
  for (ImageDetections& result : results) {
    std::vector<ScoredBox> kept;
    for (ScoredBox& detection : result.detections) {
      auto known = alone ? spellings.begin() : spellings.find(comparableName(detection.className));
      if (known == spellings.end() && detection.classId) known = spellings.find(std::to_string(*detection.classId));
      if (known == spellings.end() && !alone) {
        lacking.insert(detection.className);
        continue;
      }
      detection.className = known == spellings.end() ? "" : known->second;
      kept.push_back(std::move(detection));
    }
    result.detections = std::move(kept);
  }
  if (lacking.empty()) return;
  const std::string listed = labels::listSome(std::vector(lacking.begin(), lacking.end()));
  if (lacking.size() == found.size()) {
    fail(ErrorKind::File,
         "the results have the classes {}, and the boxes {}; give the detector the boxes' names with --names, or take "
         "all as one with --all-classes",
         listed, spellings.empty() ? "none" : labels::listSome(labels::classesOf(truth)));
  }
  report(fmt::format("the detections of {} are left out, since no such object is scored", listed));
}

}  // namespace fragsight::evaluation
