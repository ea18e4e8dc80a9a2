#include "toolkit/batch/yolo_classes.hpp"

#include <algorithm>
#include <sstream>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "passes/common/whole_file.hpp"
#include "toolkit/batch/progress.hpp"
#include "toolkit/labels/legend.hpp"

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;
using ClassNames = std::vector<std::string>;

constexpr int kMaxLabelMegabytes = 100;
constexpr int kMaxClasses = 100'000;

bool holdsLabels(const fs::path& folder) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().extension() == ".txt" && !labels::namesClassList(entry->path())) return true;
  }
  return false;
}

void putName(ClassNames& names, int index, const std::string& name) {
  if (index < 0 || index >= kMaxClasses) return;
  while (std::ssize(names) <= index) names.push_back(std::to_string(names.size()));
  names[index] = name;
}

/// The names that the list had when a run last saw it.
ClassNames rememberedNames(const fs::path& list, outputs::Ledger& ledger) {
  ClassNames names;
  for (const std::string& part : ledger.partsOf(list)) {
    std::istringstream words(part);
    std::string word;
    if (int index = 0; words >> word >> index && word == "class" && std::getline(words >> std::ws, word))
      putName(names, index, word);
  }
  return names;
}

/// Without a list, the numbers in the labels that are there must still keep their meanings.
ClassNames currentNames(const fs::path& list, outputs::Ledger& ledger) {
  if (fs::exists(list)) return linesIn(list);
  const fs::path folder = fs::weakly_canonical(fs::absolute(list)).parent_path();
  const bool labelled = holdsLabels(folder);
  ClassNames names = labelled ? rememberedNames(list, ledger) : ClassNames();
  if (!names.empty() || !(labelled || folder.filename() == "labels" || folder.parent_path().filename() == "labels"))
    return names;
  labels::Truth ignored;
  labels::LegendFinder finder(ignored);
  for (const auto& [index, name] : finder.find(folder, folder).classes) putName(names, index, name);
  return names;
}

/// The list's size if the name is not in it.
std::size_t indexOf(const ClassNames& names, const std::string& name) {
  auto found = std::ranges::find_if(names, [&](const std::string& listed) { return trimmed(listed) == name; });
  const auto folded = [](const std::string& text) { return lowerCased(trimmed(text)); };
  if (found == names.end()) found = std::ranges::find(names, folded(name), folded);
  return found - names.begin();
}

/// Adds to `names` those that it lacks.
std::vector<YoloClass> placeIn(ClassNames& names, const fs::path& list, std::span<const std::string> wanted,
                               outputs::Ledger& ledger) {
  const ClassNames before = rememberedNames(list, ledger);
  const std::size_t listed = names.size();
  std::vector<YoloClass> places;
  for (const std::string& name : wanted) {
    std::size_t index = indexOf(names, name);
    // If another word now stands where the class stood, the user has renamed it.
    if (const std::size_t was = indexOf(before, name);
        index == names.size() && was < std::min(before.size(), listed) &&
        indexOf(before, std::string(trimmed(names[was]))) == before.size())
      index = was;
    if (index == names.size()) names.push_back(name);
    const std::string part = fmt::format("{} {}", index, lowerCased(name));
    places.push_back({index, part, ledger.mentions(list, part)});
  }
  return places;
}

void rememberNames(const fs::path& list, const ClassNames& names, std::span<const YoloClass> places,
                   const outputs::Digest& digest, outputs::Ledger& ledger) {
  const ClassNames before = rememberedNames(list, ledger);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const bool isOwn = std::ranges::count(places, i, &YoloClass::index) > 0;
    const bool moved = i < before.size() && isOwn && before[i] != trimmed(names[i]);
    // Each change is noted with other bytes, so that it comes last.
    if (i >= before.size() || moved) ledger.settle(list, digest, fmt::format("class {} {}", i, trimmed(names[i])));
  }
}

}  // namespace

std::vector<std::string> linesIn(const fs::path& file) {
  std::vector<std::string> lines;
  if (!fs::is_regular_file(file)) return lines;
  const std::string bytes = readWholeFile(file, kMaxLabelMegabytes);
  if (bytes.find('\0') != std::string::npos)
    fail(ErrorKind::File, "{} is not plain text; save it as UTF-8", file.string());
  std::istringstream text(withPlainLines(bytes));
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  while (!lines.empty() && trimmed(lines.back()).empty()) lines.pop_back();
  return lines;
}

std::vector<YoloClass> findClasses(const fs::path& list, std::span<const std::string> wanted,
                                   outputs::OutputFiles& files) {
  ClassNames names = currentNames(list, files.ledger());
  return placeIn(names, list, wanted, files.ledger());
}

std::vector<YoloClass> enterClasses(const fs::path& list, std::span<const std::string> wanted,
                                    outputs::OutputFiles& files) {
  outputs::Ledger& ledger = files.ledger();
  ClassNames names = currentNames(list, ledger);
  const std::size_t listed = names.size();
  std::vector<YoloClass> places = placeIn(names, list, wanted, ledger);
  const bool missing = !fs::exists(list);
  const bool grows = names.size() > listed;
  if (missing && listed == 0) ledger.forget(list);
  if (missing && grows && (listed > 0 || holdsLabels(list.parent_path()))) {
    say(fmt::format("{} is class {} in the new {}; see that this agrees with the data set's other labels and its YAML",
                    names[listed], listed, list.string()));
  }
  if (!missing && listed > 0 && names.size() > listed + 1) {
    say(fmt::format(
        "{} gains {} classes, and the rows of its {} others stay; to rename classes, edit it or start a new folder",
        list.string(), names.size() - listed, listed));
  }
  bool renamed = false;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i].index >= listed && listed > 0) ledger.announce(list, outputs::Digest(wanted[i]), places[i].part);
    places[i].joins = ledger.mentions(list, places[i].part);
    renamed = renamed || indexOf(names, wanted[i]) != places[i].index;
  }
  std::string text;
  for (const std::string& name : names) text += name + '\n';
  if (grows || missing) files.write(list, text, outputs::IfForeign::BackUp);
  // A class that the user has renamed is remembered under the name that runs know it by.
  if (!renamed) rememberNames(list, names, places, outputs::Digest(text), ledger);
  return places;
}

}  // namespace fragsight::batch
