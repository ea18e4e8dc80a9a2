#include "toolkit/batch/output_tree.hpp"

#include <unordered_map>

#include "engine/fail.hpp"

namespace fragsight::batch {

namespace fs = std::filesystem;

OutputTree::OutputTree(fs::path folder, const Inputs& inputs, Naming naming, const OnClash& onClash)
    : folder_(std::move(folder)),
      inputs_(&inputs),
      naming_(std::move(naming)),
      madeByVersion1_(isTaken(folder_ / media::kOldOutputMarker)) {
  const std::hash<std::string> hash;
  std::unordered_map<std::size_t, std::size_t> owners;
  std::vector<std::size_t> clashing;
  for (std::size_t source = 0; source < inputs.size(); ++source) {
    const fs::path relative = inputs.relative(source);
    const auto [owner, isNew] = owners.emplace(hash(naming_(relative, inputs.kind(source))), source);
    if (isNew) continue;
    if (!onClash) {
      clashing.push_back(source);
    } else if (inputs.relative(owner->second) != relative) {
      onClash(owner->second, source);
    }
  }
  // Numbers are given last, so that none takes a name that is another input's own.
  std::unordered_map<std::size_t, int> copies;
  for (const std::size_t source : clashing) {
    const fs::path name = naming_(inputs.relative(source), inputs.kind(source));
    int& copy = copies.emplace(hash(name), 1).first->second;
    do {
      renamed_[source] =
          name.parent_path() / fmt::format("{}-{}{}", name.stem().string(), ++copy, name.extension().string());
    } while (!owners.emplace(hash(renamed_[source]), source).second);
  }
}

void OutputTree::requireNotInput(const fs::path& file) const {
  // By way of a folder that is yet to be made, ".." would hide what is there.
  if (inputs_->reads(file) || (file != file.lexically_normal() && inputs_->reads(file.lexically_normal())))
    fail(ErrorKind::File, "the run would overwrite its input {}; name another folder", file.string());
}

fs::path OutputTree::operator[](std::size_t source) const {
  const auto found = renamed_.find(source);
  return folder_ /
         (found != renamed_.end() ? found->second : naming_(inputs_->relative(source), inputs_->kind(source)));
}

std::string frameName(const fs::path& name, media::Source::Kind kind, int frame) {
  return kind == media::Source::Kind::Image ? name.string() : fmt::format("{}_{:06}", name.string(), frame);
}

bool isTaken(const fs::path& file) {
  std::error_code missing;
  return exists(fs::symlink_status(file, missing));
}

}  // namespace fragsight::batch
