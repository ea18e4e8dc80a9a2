#include "toolkit/labels/pairing.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/labels/label_studio.hpp"
#include "toolkit/labels/name_index.hpp"
#include "toolkit/labels/text.hpp"
#include "toolkit/media/file_types.hpp"

namespace fragsight::labels {
namespace {

/// The part of a data set that the innermost such folder stands for, or nothing.
std::string_view splitOf(std::span<const std::string> folders) {
  std::string_view found;
  for (const std::string& folder : folders) {
    for (const std::string_view name : kSplitNames) {
      if (folder.starts_with(name)) found = name;
    }
  }
  return found;
}

bool splitsDiffer(std::span<const std::string> left, std::span<const std::string> right) {
  return !splitOf(left).empty() && !splitOf(right).empty() && splitOf(left) != splitOf(right);
}

/// Whether the two paths part at the folders of two splits, as train/cats/1 and val/cats/1 do.
bool partAtSplit(const ImageName& label, const ImageName& file) {
  const auto [left, right] =
      std::ranges::mismatch(label.folders.rbegin(), label.folders.rend(), file.folders.rbegin(), file.folders.rend());
  return left != label.folders.rend() && right != file.folders.rend() && splitsDiffer({&*left, 1}, {&*right, 1});
}

/// Labels that name no folder may still lie in a telling one, such as labels/train.
bool foldersDiffer(const ImageLabels& image, const ImageFile& paired) {
  const ImageName label(pathInAddress(image.name));
  const ImageName file(paired.path);
  if (!label.folders.empty() && !file.folders.empty() && label.folders.back() != file.folders.back()) return true;
  return splitsDiffer(label.folders.empty() ? ImageName(image.origin).folders : label.folders, file.folders);
}

/// One way of naming the images. Each round pairs some of the labels that the earlier ones left over.
struct Round {
  /// Gives an empty path for labels that take no part.
  std::function<std::string(const ImageLabels&)> labelPath;
  std::function<std::string(std::string_view)> filePath = [](std::string_view path) { return std::string(path); };
  std::string_view ifTwoFiles = "give its folder and extension too, or rename one";
  std::string_view ifTwoLabels = "name each image in one way, with its folder";
  bool yields = false;  ///< If this is set, doubtful labels are left over, and not refused.
};

class Pairer {
 public:
  Pairer(std::span<const ImageLabels> images, std::span<const ImageFile> files)
      : images_(images), files_(files), labelsOf_(files.size()), paired_(images.size()) {}

  /// Gives each new pair as a message would.
  std::vector<std::string> run(const Round& round) {
    std::vector<Claim> claims;
    std::vector<ImageName> names;
    for (const ImageLabels& image : images_) {
      const std::string path = isPaired(image) ? "" : round.labelPath(image);
      if (path.empty()) continue;
      claims.push_back({&image, {}});
      names.emplace_back(path, image.frame);
    }
    if (claims.empty()) return {};
    std::vector<ImageName> fileNames;
    fileNames.reserve(files_.size());
    for (const auto& [path, frame] : files_) fileNames.emplace_back(round.filePath(path), frame);
    NameIndex index(std::move(fileNames), names);
    for (std::size_t i = 0; i < claims.size(); ++i) {
      const NameIndex::Found found = index.find(names[i]);
      if (found.files.empty()) continue;
      if (claims[i].image->splits.none() || !partAtSplit(names[i], index[found.files[0]])) claims[i].found = found;
    }
    // The best go first, so that labels for other folders' images of the same name lose in whatever order they come.
    std::ranges::sort(claims, [](const Claim& left, const Claim& right) {
      return left.found.fit != right.found.fit ? left.found.fit > right.found.fit : left.image < right.image;
    });
    return settle(claims, round);
  }

  [[nodiscard]] Pairing result() const {
    Pairing pairing{labelsOf_, {}};
    for (const ImageLabels& image : images_) {
      if (!isPaired(image) && !image.stray) pairing.unpaired.push_back(&image);
    }
    return pairing;
  }

 private:
  struct Claim {
    const ImageLabels* image;
    NameIndex::Found found;
  };
  /// Another spelling of the same name does not beat it, or the boxes under the worse would be lost.
  using Strength = std::pair<std::size_t, bool>;

  [[nodiscard]] bool isPaired(const ImageLabels& image) const { return paired_[&image - images_.data()]; }

  std::vector<std::string> settle(std::span<const Claim> claims, const Round& round) {
    std::vector<std::string> pairs;
    std::vector<std::optional<Strength>> wonWith(files_.size());
    // Many labels may lose the same many files, which are then checked only once.
    std::set<std::pair<const std::size_t*, Strength>> lost;
    for (const auto& [image, found] : claims) {
      const Strength strength(found.fit.sharedFolders, found.fit.sameExtension);
      const auto isLost = [&](std::size_t file) { return labelsOf_[file] != nullptr && wonWith[file] != strength; };
      if (found.files.empty() || lost.contains({found.files.data(), strength})) continue;
      const std::size_t file = found.files[0];
      const bool clear = found.files.size() == 1 && labelsOf_[file] == nullptr;
      if (!clear && (round.yields || std::ranges::all_of(found.files, isLost))) {
        lost.emplace(found.files.data(), strength);
        continue;
      }
      if (!clear) refuse(*image, found.files, round);
      labelsOf_[file] = image;
      wonWith[file] = strength;
      paired_[image - images_.data()] = true;
      pairs.push_back(fmt::format("{} has those of '{}'", files_[file].path, image->name));
    }
    return pairs;
  }

  [[noreturn]] void refuse(const ImageLabels& image, std::span<const std::size_t> files, const Round& round) const {
    const std::string& path = files_[files[0]].path;
    if (files.size() > 1) {
      fail(ErrorKind::File, "{}: '{}' may be {} or {}; {}", image.origin, image.name, path, files_[files[1]].path,
           round.ifTwoFiles);
    }
    const ImageLabels& holder = *labelsOf_[files[0]];
    fail(ErrorKind::File, "both '{}' ({}) and '{}' ({}) may be {}; {}", holder.name, holder.origin, image.name,
         image.origin, path,
         holder.splits == image.splits
             ? round.ifTwoLabels
             : "its path does not tell its split, so give --boxes that split's labels folder");
  }

  std::span<const ImageLabels> images_;
  std::span<const ImageFile> files_;
  std::vector<const ImageLabels*> labelsOf_;
  std::vector<bool> paired_;
};

/// Gives the pairs that depend on leaving out a hash.
std::vector<std::string> pairLabelStudioNames(Pairer& pairer) {
  constexpr std::string_view kDoubt =
      "Label Studio keeps only a hash and the bare name, so use the images that it exports, which have that hash";
  std::vector<std::string> pairs;
  for (const auto name : {&ImageLabels::name, &ImageLabels::otherName}) {
    pairer.run({.labelPath = [&](const ImageLabels& image) {
      const std::string path = pathInAddress(image.*name);
      return path.find('%') == std::string::npos ? "" : percentDecoded(path);
    }});
    // An upload that is exported through the server's cache has two hashes.
    for (const bool twice : {false, true}) {
      const auto original = [&](const ImageLabels& image) {
        std::string path = pathInAddress(image.*name);
        if (twice) path = withoutHash(path);
        const std::string bare = withoutHash(path);
        return bare == path ? "" : asUploaded(percentDecoded(bare));
      };
      std::ranges::move(pairer.run({original, asUploaded, kDoubt, kDoubt}), std::back_inserter(pairs));
    }
  }
  return pairs;
}

/// Gives a note, or nothing.
std::string pairUnnamedVideo(Pairer& pairer, std::span<const ImageLabels> images, std::span<const ImageFile> files) {
  const auto unnamed = std::ranges::find_if(images, &ImageLabels::ofUnnamedVideo);
  if (unnamed == images.end()) return {};
  std::set<std::string> videos;
  for (const ImageFile& file : files) {
    if (media::isVideo(file.path)) videos.insert(file.path);
  }
  if (videos.empty()) return {};
  if (videos.size() > 1)
    fail(ErrorKind::File, "{}: the labels do not name their video, so score the results of one alone", unnamed->origin);
  pairer.run({.labelPath = [&](const ImageLabels& image) { return image.ofUnnamedVideo ? *videos.begin() : ""; }});
  return fmt::format("the labels do not name their video, and are taken for those of {}", *videos.begin());
}

void noteDoubts(Pairing& pairing, std::span<const ImageFile> files) {
  std::vector<std::string> moved;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const ImageLabels* image = pairing.labelsOf[i];
    if (image != nullptr && foldersDiffer(*image, files[i]))
      moved.push_back(fmt::format("{} has those of '{}' from {}", files[i].path, image->name, image->origin));
  }
  if (!moved.empty()) {
    pairing.notes.push_back(fmt::format("the folders differ for {}; check that the labels are theirs: {}",
                                        counted(moved.size(), "image"), listSome(moved, 1)));
  }
  for (const ImageLabels* image : pairing.unpaired) {
    const std::string_view advice = encodingAdvice(image->name);
    if (advice.empty() || image->splits.any()) continue;
    pairing.notes.push_back(fmt::format("{}: no image is called '{}'{}", image->origin, image->name, advice));
    break;
  }
}

}  // namespace

void mergeSpellings(std::vector<ImageLabels>& images) {
  std::vector<ImageLabels> merged;
  std::map<std::pair<std::vector<std::string>, int>, std::size_t> places;
  for (ImageLabels& image : images) {
    ImageName name(image.name, image.frame);
    const auto [place, fresh] = places.try_emplace({std::move(name.spelled), name.key.second}, merged.size());
    if (fresh) {
      merged.push_back(std::move(image));
    } else {
      std::ranges::move(image.labels, std::back_inserter(merged[place->second].labels));
    }
  }
  images = std::move(merged);
}

Pairing pairImages(std::span<const ImageLabels> images, std::span<const ImageFile> files) {
  Pairer pairer(images, files);
  pairer.run({.labelPath = [](const ImageLabels& image) { return pathInAddress(image.name); }});
  pairer.run({.labelPath = [](const ImageLabels& image) { return pathInAddress(image.otherName); }, .yields = true});
  const std::vector<std::string> unhashed = pairLabelStudioNames(pairer);
  const std::string video = pairUnnamedVideo(pairer, images, files);
  Pairing pairing = pairer.result();
  if (!unhashed.empty()) {
    pairing.notes.push_back(fmt::format("{} paired without the hash that Label Studio puts before a name: {}",
                                        counted(unhashed.size(), "image"), listSome(unhashed, 1)));
  }
  if (!video.empty()) pairing.notes.push_back(video);
  noteDoubts(pairing, files);
  return pairing;
}

}  // namespace fragsight::labels
