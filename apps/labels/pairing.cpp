#include "apps/labels/pairing.hpp"

#include <algorithm>
#include <array>
#include <compare>
#include <map>
#include <set>

#include "apps/labels/text.hpp"
#include "apps/media/sources.hpp"
#include "engine/fail.hpp"

namespace fragsight::labels {
namespace {

/// Undoes `batch::asText`, which spells the bytes of a name that is not UTF-8 as \xNN.
std::string asBytes(std::string_view text) {
  std::string name(text);
  for (std::size_t at = 0; (at = name.find("\\x", at)) != std::string::npos; ++at) {
    if (name.find_first_of("89ABCDEF", at + 2) == at + 2 && name.find_first_of("0123456789ABCDEF", at + 3) == at + 3)
      name.replace(at, 4, 1, static_cast<char>(std::stoi(name.substr(at + 2, 2), nullptr, 16)));
  }
  return name;
}

std::vector<std::string> partsOf(std::string_view path) {
  const std::string bytes = asBytes(trimmed(path));
  std::vector<std::string> parts;
  for (const std::string_view part : split(bytes, "/\\")) {
    if (!part.empty() && part != ".") parts.emplace_back(part);
  }
  if (parts.empty()) parts.emplace_back();
  return parts;
}

/// -1 for a picture. Those that were run as a sequence are numbered too, but their names tell them apart.
int frameThatCounts(const std::string& name, int frame) {
  const bool video = media::namesImageOrVideo(name) && media::findSources(name)[0].kind == media::Source::Kind::Video;
  return video ? frame : -1;
}

/// macOS spells an accented Latin letter as two characters, and other systems as one. Either becomes '?'.
std::string withoutAccents(std::string_view name) {
  std::string plain;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const auto lead = static_cast<unsigned char>(name[at]);
    const bool mark = lead == 0xCC && !plain.empty();
    const bool accented = lead >= 0xC3 && lead <= 0xC5;
    if (mark) plain.pop_back();
    plain += mark || accented ? '?' : name[at];
    if (mark || accented) ++at;
  }
  return plain;
}

struct Name {
  Name(std::string_view path, int frame) : spelled(partsOf(path)), folders(tellingParts(path)) {
    std::filesystem::path file = folders.back();
    folders.pop_back();
    if (media::namesImageOrVideo(file)) extension = file.extension();
    key = {extension.empty() ? file : file.stem(), frameThatCounts(file, frame)};
  }

  std::vector<std::string> spelled;
  std::vector<std::string> folders;
  std::string extension;
  std::pair<std::string, int> key;  ///< Equal in any two names of one image.
};

/// Greater is better, and earlier fields count first.
struct Fit {
  std::ptrdiff_t sharedFolders;
  bool sameExtension;
  bool sameDepth;  ///< The label's path starts at the folder that holds all the files.
  std::ptrdiff_t sameSpelling;

  friend std::strong_ordering operator<=>(const Fit&, const Fit&) = default;
};

std::ptrdiff_t sharedEnd(const auto& left, const auto& right) {
  return std::mismatch(left.rbegin(), left.rend(), right.rbegin(), right.rend()).first - left.rbegin();
}

class Finder {
 public:
  Finder(std::span<const ImageLabels> images, std::span<const ImageFile> files) {
    for (const auto& [path, frame] : files) {
      const Name& name = names_.emplace_back(path, frame);
      byKey_.emplace(name.key, names_.size() - 1);
      if (!name.folders.empty()) fileFolders_.insert(name.folders.back());
      const auto shared = std::ranges::mismatch(name.folders, names_.front().folders).in1 - name.folders.begin();
      rootDepth_ = std::min<std::size_t>(rootDepth_, shared);
    }
    for (const ImageLabels& image : images) {
      const Name name(image.name, 0);
      if (!name.folders.empty()) labelFolders_.insert(name.folders.back());
    }
  }

  /// The files that fit best: usually one or none.
  [[nodiscard]] std::pair<Fit, std::vector<std::size_t>> find(std::string_view path, int frame) const {
    const Name label(path, frame);
    Fit best{-1, false, false, 0};
    std::vector<std::size_t> found;
    for (auto [entry, end] = byKey_.equal_range(label.key); entry != end; ++entry) {
      const Name& file = names_[entry->second];
      if (inOtherFolders(label, file)) continue;
      const Fit fit{sharedEnd(label.folders, file.folders), label.extension == file.extension,
                    label.folders.size() + rootDepth_ == file.folders.size(), sharedEnd(label.spelled, file.spelled)};
      if (fit > best) found.clear();
      if (fit >= best) found.push_back(entry->second);
      best = std::max(best, fit);
    }
    return {best, found};
  }

 private:
  /// A folder may have been renamed since the labels were made, but not if the other side knows it by that name too.
  [[nodiscard]] bool inOtherFolders(const Name& label, const Name& file) const {
    if (label.folders.empty() || file.folders.empty() || label.folders.back() == file.folders.back()) return false;
    return fileFolders_.contains(label.folders.back()) || labelFolders_.contains(file.folders.back());
  }

  std::vector<Name> names_;
  std::multimap<std::pair<std::string, int>, std::size_t> byKey_;
  std::set<std::string> fileFolders_;
  std::set<std::string> labelFolders_;
  std::size_t rootDepth_ = std::string::npos;
};

/// The part of a data set that the innermost such folder stands for, or nothing.
std::string_view splitOf(const std::vector<std::string>& folders) {
  std::string_view found;
  for (const std::string& folder : folders) {
    for (const std::string_view name : {"train", "val", "test"}) {
      if (folder.starts_with(name)) found = name;
    }
  }
  return found;
}

/// Labels that name no folder may still lie in a telling one, such as labels/train.
bool foldersDiffer(const ImageLabels& image, const ImageFile& paired) {
  const Name label(image.name, 0);
  const Name file(paired.path, 0);
  if (!label.folders.empty() && !file.folders.empty() && label.folders.back() != file.folders.back()) return true;
  const std::string_view labelled = splitOf(label.folders.empty() ? Name(image.origin, 0).folders : label.folders);
  return !labelled.empty() && !splitOf(file.folders).empty() && labelled != splitOf(file.folders);
}

void addNotes(Pairing& pairing, std::span<const ImageFile> files) {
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
    if (advice.empty()) continue;
    pairing.notes.push_back(fmt::format("{}: no image is called '{}'{}", image->origin, image->name, advice));
    break;
  }
}

struct Claim {
  const ImageLabels* image;
  Fit fit;
  std::vector<std::size_t> files;
};

/// The best first, so that labels for other folders' images of the same name lose in whatever order they come.
std::vector<Claim> claimsOf(std::span<const ImageLabels> images, const Finder& finder) {
  std::vector<Claim> claims;
  claims.reserve(images.size());
  for (const ImageLabels& image : images) {
    auto [fit, files] = finder.find(image.name, image.frame);
    claims.push_back({&image, fit, std::move(files)});
  }
  std::ranges::sort(claims, [](const Claim& left, const Claim& right) {
    return left.fit != right.fit ? left.fit > right.fit : left.image < right.image;
  });
  return claims;
}

}  // namespace

std::vector<std::string> tellingParts(std::string_view path) {
  constexpr std::array<std::string_view, 4> kKinds{"images", "jpegimages", "labels", "annotations"};
  const std::vector<std::string> parts = partsOf(path);
  std::vector<std::string> telling;
  for (const std::string& part : parts) {
    std::string name = withoutAccents(lowerCased(part));
    if (&part == &parts.back() || std::ranges::find(kKinds, name) == kKinds.end()) telling.push_back(std::move(name));
  }
  return telling;
}

void mergeSpellings(std::vector<ImageLabels>& images) {
  std::vector<ImageLabels> merged;
  std::map<std::pair<std::string, int>, std::size_t> places;
  for (ImageLabels& image : images) {
    std::string path;
    for (const std::string& part : partsOf(image.name)) (path += '/') += part;
    const auto [place, fresh] = places.emplace(std::pair(path, frameThatCounts(path, image.frame)), merged.size());
    if (fresh) {
      merged.push_back(std::move(image));
    } else {
      std::ranges::move(image.labels, std::back_inserter(merged[place->second].labels));
    }
  }
  images = std::move(merged);
}

Pairing pairImages(std::span<const ImageLabels> images, std::span<const ImageFile> files) {
  const Finder finder(images, files);
  Pairing pairing{std::vector<const ImageLabels*>(files.size()), {}};
  std::vector<Fit> fits(files.size());
  std::vector<const ImageLabels*> seconds;
  for (const Claim& claim : claimsOf(images, finder)) {
    const ImageLabels& image = *claim.image;
    // Another spelling of the same name does not beat it, or the boxes under the worse would be lost.
    const auto isLost = [&](std::size_t file) {
      return pairing.labelsOf[file] != nullptr && (claim.fit.sharedFolders != fits[file].sharedFolders ||
                                                   claim.fit.sameExtension != fits[file].sameExtension);
    };
    if (std::ranges::all_of(claim.files, isLost)) {
      seconds.push_back(&image);
      continue;
    }
    const std::size_t file = claim.files[0];
    if (claim.files.size() > 1) {
      fail(ErrorKind::File, "{}: '{}' may be {} or {}; give its folder and extension too, or rename one", image.origin,
           image.name, files[file].path, files[claim.files[1]].path);
    }
    if (const ImageLabels* holder = pairing.labelsOf[file]) {
      fail(ErrorKind::File, "both '{}' ({}) and '{}' ({}) may be {}; name each image in one way, with its folder",
           holder->name, holder->origin, image.name, image.origin, files[file].path);
    }
    pairing.labelsOf[file] = &image;
    fits[file] = claim.fit;
  }
  std::ranges::sort(seconds);
  for (const ImageLabels* image : seconds) {
    const auto found = image->otherName.empty() ? std::vector<std::size_t>() : finder.find(image->otherName, 0).second;
    if (found.size() == 1 && pairing.labelsOf[found[0]] == nullptr) {
      pairing.labelsOf[found[0]] = image;
    } else if (!image->stray) {
      pairing.unpaired.push_back(image);
    }
  }
  addNotes(pairing, files);
  return pairing;
}

}  // namespace fragsight::labels
