#include "toolkit/labels/name_index.hpp"

#include <algorithm>

namespace fragsight::labels {
namespace {

std::optional<std::string> fromEnd(const std::vector<std::string>& parts, std::size_t level) {
  return level < parts.size() ? std::optional(parts[parts.size() - 1 - level]) : std::nullopt;
}

}  // namespace

NameIndex::NameIndex(std::vector<ImageName> files, std::span<const ImageName> labels) : files_(std::move(files)) {
  for (std::size_t i = 0; i < files_.size(); ++i) {
    const std::vector<std::string>& folders = files_[i].folders;
    byKey_[files_[i].key].push_back(i);
    if (!folders.empty()) fileFolders_.insert(folders.back());
    const auto shared = std::ranges::mismatch(folders, files_.front().folders).in1 - folders.begin();
    rootDepth_ = std::min<std::size_t>(rootDepth_, shared);
  }
  for (const ImageName& label : labels) {
    if (!label.folders.empty()) labelFolders_.insert(label.folders.back());
  }
}

NameIndex::Found NameIndex::find(const ImageName& label) {
  const auto named = byKey_.find(label.key);
  if (named == byKey_.end()) return {};
  const Group* group = &named->second;
  const auto narrowAlong = [&](Trait trait, const std::vector<std::string>& parts) {
    std::size_t level = 0;
    while (level < parts.size() && narrow(group, trait, *fromEnd(parts, level), level)) ++level;
    return level;
  };
  Fit fit;
  fit.sharedFolders = narrowAlong(Trait::Folder, label.folders);
  // A folder may have been renamed since the labels were made, but not if the other side knows it by that name too.
  if (fit.sharedFolders == 0 && !label.folders.empty() &&
      !narrow(group, fileFolders_.contains(label.folders.back()) ? Trait::InNoFolder : Trait::InNoLabelledFolder))
    return {};
  fit.sameExtension = narrow(group, Trait::Extension, label.extension);
  fit.sameDepth = narrow(group, Trait::Depth, std::to_string(label.folders.size() + rootDepth_));
  fit.sameSpelling = narrowAlong(Trait::Spelling, label.spelled);
  return {fit, *group};
}

std::optional<std::string> NameIndex::valueOf(std::size_t file, Trait trait, std::size_t level) const {
  const ImageName& name = files_[file];
  const auto blankIf = [](bool holds) { return holds ? std::optional(std::string()) : std::nullopt; };
  switch (trait) {
    case Trait::Folder:
      return fromEnd(name.folders, level);
    case Trait::InNoFolder:
      return blankIf(name.folders.empty());
    case Trait::InNoLabelledFolder:
      return blankIf(name.folders.empty() || !labelFolders_.contains(name.folders.back()));
    case Trait::Extension:
      return name.extension;
    case Trait::Depth:
      return std::to_string(name.folders.size());
    case Trait::Spelling:
      return fromEnd(name.spelled, level);
  }
  return std::nullopt;
}

bool NameIndex::narrow(const Group*& group, Trait trait, const std::string& wanted, std::size_t level) {
  if (group->size() == 1) return valueOf(group->front(), trait, level) == wanted;
  const auto [partition, fresh] = partitions_.try_emplace({group, trait, level});
  if (fresh) {
    for (const std::size_t file : *group) {
      if (const auto value = valueOf(file, trait, level)) partition->second[*value].push_back(file);
    }
  }
  const auto part = partition->second.find(wanted);
  if (part == partition->second.end()) return false;
  group = &part->second;
  return true;
}

}  // namespace fragsight::labels
