#include <algorithm>
#include <climits>
#include <set>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/labels/folder.hpp"
#include "toolkit/labels/formats.hpp"
#include "toolkit/labels/image_name.hpp"
#include "toolkit/labels/text.hpp"
#include "toolkit/media/file_types.hpp"

namespace fragsight::labels {
namespace {

namespace fs = std::filesystem;

bool isThere(const fs::path& path) {
  std::error_code error;
  return fs::exists(path, error);
}

fs::path joined(std::span<const fs::path> parts) {
  fs::path path;
  for (const fs::path& part : parts) path /= part;
  return path;
}

/// YOLO's rule: the innermost `images` in the path becomes `labels`. Failing that, labels lie beside their images.
fs::path labelsFor(const fs::path& images) {
  std::vector<fs::path> parts(images.begin(), images.end());
  const auto kind = std::ranges::find_if(parts.rbegin(), parts.rend(),
                                         [](const fs::path& part) { return lowerCased(part.native()) == "images"; });
  if (kind == parts.rend()) return images;
  for (const char* name : {"labels", "Labels"}) {
    *kind = name;
    if (isThere(joined(parts))) return joined(parts);
  }
  return images;
}

fs::path labelFileOf(fs::path image) { return labelsFor(image.replace_extension(".txt")); }

bool namesPicture(const fs::path& file) { return media::namesImageOrVideo(file) && !media::isVideo(file); }

/// The ends of a path that was written on another computer, the longest first. None is without its split's folder.
std::vector<fs::path> endsOf(const fs::path& path, std::size_t fewestParts) {
  std::vector<fs::path> parts(path.begin(), path.end());
  std::erase(parts, fs::path());
  const auto tellsSplit = [](const fs::path& part) {
    return std::ranges::any_of(kSplitNames, [&](auto name) { return lowerCased(part.native()).starts_with(name); });
  };
  const auto split = std::ranges::find_if(parts.rbegin(), parts.rend(), tellsSplit);
  if (split != parts.rend()) fewestParts = std::max<std::size_t>(fewestParts, split - parts.rbegin() + 1);
  std::vector<fs::path> ends;
  for (std::size_t start = 1; start + fewestParts <= parts.size(); ++start)
    ends.push_back(joined(std::span(parts).subspan(start)));
  return ends;
}

class YoloDataset {
 public:
  explicit YoloDataset(const fs::path& file)
      : file_(file), home_(file.has_parent_path() ? file.parent_path() : "."), data_(readDataYaml(file)) {}

  Truth read() {
    legend_ = legendOf(data_, file_, truth_);
    if (legend_.classes.empty()) legend_.classes = LegendFinder(truth_).find(home_, home_).classes;
    root_ = findRoot();
    if (std::ranges::all_of(data_.splits, [](const auto& entries) { return entries.empty(); }) && !findSplits())
      addFolder(root_, {});
    std::vector<std::string> missing;
    for (const Split split : {kTrain, kVal, kTest}) {
      for (const fs::path& entry : std::set(data_.splits[split].begin(), data_.splits[split].end())) {
        if (!addEntry(entry, split)) missing.push_back(fmt::format("{}: {}", kSplitNames[split], entry.string()));
      }
    }
    const std::string lack = missing.empty() ? "" : fmt::format(", and {} cannot be found", listSome(missing));
    if (std::ranges::all_of(truth_.images, &ImageLabels::stray)) {
      fail(ErrorKind::File, "{} leads to no YOLO labels: its paths start at {}{}; give --boxes the labels' folder",
           file_.string(), root_.string(), lack);
    }
    if (!lack.empty())
      truth_.notes.push_back(fmt::format("{}: its paths start at {}{}", file_.string(), root_.string(), lack));
    return std::move(truth_);
  }

 private:
  /// `path` may start at the file, or at a folder of data sets beside it. Often it is another computer's.
  [[nodiscard]] fs::path findRoot() const {
    if (data_.root.empty()) return home_;
    for (const char* start : {".", "..", "datasets", "../datasets"}) {
      const fs::path root = (home_ / start / data_.root).lexically_normal();
      if (isThere(root)) return root;
    }
    // The data set may have been copied from there to beside the file.
    const fs::path copy = home_ / (data_.root / "").parent_path().filename();
    const auto isIn = [&](const fs::path& entry) { return entry.is_relative() && isThere(labelsFor(copy / entry)); };
    const bool copied =
        std::ranges::any_of(data_.splits, [&](const auto& entries) { return std::ranges::any_of(entries, isIn); });
    return copied ? copy : home_;
  }

  /// For a file that names only the classes, the folders beside it tell the splits.
  bool findSplits() {
    bool any = false;
    for (const char* place : {".", "images", "labels"}) {
      std::error_code error;
      for (const fs::directory_entry& entry : fs::directory_iterator(root_ / place, error)) {
        const auto split = splitCalled(entry.path().filename().native());
        if (!split || !entry.is_directory(error)) continue;
        data_.splits[*split].push_back(fs::path(place) / entry.path().filename());
        any = true;
      }
      if (any) break;
    }
    return any;
  }

  bool addEntry(const fs::path& entry, Split split) {
    const auto holdsLabels = [](const fs::path& path) { return isThere(labelsFor(path)); };
    // Roboflow writes ../train/images for a folder beside the file, which the first of these ends finds.
    const auto found = locate(entry, {root_, home_}, 1, holdsLabels);
    if (!found) return false;
    if (entry.native().starts_with("../")) {
      const fs::path inside = (root_ / entry.lexically_relative("..")).lexically_normal();
      std::error_code error;
      if (holdsLabels(inside) && !fs::equivalent(labelsFor(inside), labelsFor(*found), error)) {
        truth_.notes.push_back(fmt::format("{}: {} is read as {}; if {} is meant, remove the '../'", file_.string(),
                                           entry.string(), found->string(), inside.string()));
      }
    }
    const bool folder = fs::is_directory(labelsFor(*found));
    truth_.splitPlaces[split].push_back(folder ? labelsFor(*found) : *found);
    if (folder) {
      addFolder(*found, Splits().set(split));
    } else {
      addList(*found, Splits().set(split));
    }
    return true;
  }

  static std::optional<fs::path> locate(const fs::path& path, std::initializer_list<fs::path> starts,
                                        std::size_t fewestParts, const std::function<bool(const fs::path&)>& fits) {
    if (path.native().size() > PATH_MAX) return std::nullopt;
    std::vector<fs::path> ends = endsOf(path, fewestParts);
    ends.insert(ends.begin(), path);
    for (const fs::path& end : ends) {
      for (const fs::path& start : starts) {
        fs::path candidate = (start / end).lexically_normal();
        if (fits(candidate)) return candidate;
      }
    }
    return std::nullopt;
  }

  void addFolder(const fs::path& images, Splits splits) {
    const fs::path labels = labelsFor(images);
    const auto keyOf = [](const fs::path& file, const fs::path& folder) {
      return tellingParts(file.lexically_relative(folder).replace_extension().native());
    };
    std::set<std::vector<std::string>> labelled;
    bool any = false;
    for (const fs::path& file : filesUnder(labels)) {
      if (media::lowerCaseExtension(file) != ".txt" || namesClassList(file)) continue;
      any = !addLabels(file, splits).stray || any;
      labelled.insert(keyOf(file, labels));
    }
    if (!isThere(images)) return;
    for (const fs::path& file : filesUnder(images)) {
      if (namesPicture(file) && !labelled.contains(keyOf(file, images))) addUnlabelled(file, splits, any);
    }
  }

  void addList(const fs::path& list, Splits splits) {
    const std::string text = readTextFile(list);
    requireText(text, list);
    truth_.files.push_back(list);
    const auto isKnown = [](const fs::path& image) { return isThere(labelFileOf(image)) || isThere(image); };
    std::vector<fs::path> unlabelled;
    std::vector<std::string> missing;
    bool any = false;
    for (std::string_view line : split(text, "\n")) {
      line = trimmed(line);
      if (line.size() > 1 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
      if (line.empty() || line.starts_with('#')) continue;
      const auto image = locate(portablePath(line), {list.parent_path(), root_}, 2, isKnown);
      if (!image) {
        missing.emplace_back(line);
      } else if (isThere(labelFileOf(*image))) {
        addLabels(labelFileOf(*image), splits);
        any = true;
      } else {
        unlabelled.push_back(*image);
      }
    }
    for (const fs::path& image : unlabelled) addUnlabelled(image, splits, any);
    if (missing.empty()) return;
    truth_.notes.push_back(fmt::format("{}: neither the image nor its labels can be found for {} ({})", list.string(),
                                       counted(missing.size(), "line"), listSome(missing)));
  }

  const ImageLabels& addLabels(const fs::path& file, Splits splits) {
    return add(fs::path(file).replace_extension(), splits, [&] {
      truth_.files.push_back(file);
      return readYolo(readTextFile(file), file, legend_);
    });
  }

  /// To YOLO an image without a label file shows no object. That cannot be meant if none near it has one.
  void addUnlabelled(const fs::path& file, Splits splits, bool othersLabelled) {
    add(file, splits, [&] {
      ImageLabels image{.name = {}, .origin = file_, .stray = !othersLabelled};
      if (!othersLabelled) image.labels.emplace_back(file_, "no image of this split has a label file");
      return image;
    });
  }

  /// An image that is in several splits is read once.
  const ImageLabels& add(const fs::path& path, Splits splits, const std::function<ImageLabels()>& read) {
    const fs::path whole = fs::absolute(path).lexically_normal();
    const auto [place, fresh] = places_.emplace(whole, truth_.images.size());
    if (fresh) {
      truth_.images.push_back(read());
      truth_.images.back().name = whole.lexically_relative(fs::absolute(root_).lexically_normal());
    }
    ImageLabels& image = truth_.images[place->second];
    image.splits |= splits;
    return image;
  }

  fs::path file_;
  fs::path home_;
  DataYaml data_;
  fs::path root_;
  YoloLegend legend_;
  Truth truth_;
  std::map<fs::path, std::size_t> places_;
};

}  // namespace

Truth readYoloDataset(const fs::path& file) { return YoloDataset(file).read(); }

}  // namespace fragsight::labels
