#include "passes/objects/classes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "passes/objects/description.hpp"

namespace fragsight {
namespace {

/// The numbers of the classes that have one of those names.
std::vector<int> classesCalled(const Names& names, const Names& wanted) {
  std::vector<int> ids;
  for (int id = 0; id < std::ssize(names); ++id) {
    if (std::ranges::count(wanted, comparableName(names[id]), comparableName) > 0) ids.push_back(id);
  }
  return ids;
}

[[noreturn]] void refuseClass(const std::string& name, const Names& names) {
  constexpr std::size_t kMaxListed = 100;
  Names listed;
  for (std::size_t id = 0; id < std::min(names.size(), kMaxListed); ++id)
    listed.push_back(fmt::format("{} {}", id, names[id]));
  fail(ErrorKind::Argument, "the detector has no class '{}'{}; choose with --classes, by name or number, from: {}{}",
       name, name == "face" ? ", as yunet has" : "", fmt::join(listed, "; "),
       names.size() > kMaxListed ? " and more" : "");
}

std::set<int> chosenIds(const Names& names, const ObjectSettings& settings) {
  std::set<int> chosen;
  for (const std::string& word : settings.classes) {
    std::vector<int> ids = classesCalled(names, {word});
    for (int id = 0; id < std::ssize(names) && ids.empty(); ++id) {
      if (word == std::to_string(id)) ids.push_back(id);
    }
    if (ids.empty()) refuseClass(word, names);
    chosen.insert(ids.begin(), ids.end());
  }
  if (!chosen.empty()) return chosen;
  using enum ObjectSettings::Subject;
  Names words;
  if (settings.subject == People) words = {"person", "people", "pedestrian", "human"};
  if (settings.subject == Faces) words = {"face", "faces", "human face"};
  const std::vector<int> ids = classesCalled(names, words);
  if (!words.empty() && ids.empty()) refuseClass(words.front(), names);
  return {ids.begin(), ids.end()};
}

}  // namespace

Names cocoNames() {
  return std::get<Names>(parseClasses(
      {"person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light, fire hydrant, stop sign, "
       "parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, backpack, umbrella, "
       "handbag, tie, suitcase, frisbee, skis, snowboard, sports ball, kite, baseball bat, baseball glove, skateboard, "
       "surfboard, tennis racket, bottle, wine glass, cup, fork, knife, spoon, bowl, banana, apple, sandwich, orange, "
       "broccoli, carrot, hot dog, pizza, donut, cake, chair, couch, potted plant, bed, dining table, toilet, tv, "
       "laptop, mouse, remote, keyboard, cell phone, microwave, oven, toaster, sink, refrigerator, book, clock, vase, "
       "scissors, teddy bear, hair drier, toothbrush"}));
}

std::vector<ObjectClass> reportedClasses(const Names& names, const ObjectSettings& settings) {
  const std::set<int> chosen = chosenIds(names, settings);
  std::vector<ObjectClass> classes;
  for (int id = 0; id < std::ssize(names); ++id) {
    if (chosen.empty() || chosen.contains(id)) classes.push_back({id, names[id]});
  }
  return classes;
}

}  // namespace fragsight
