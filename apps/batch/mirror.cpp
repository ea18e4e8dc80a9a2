#include "apps/batch/mirror.hpp"

#include <algorithm>
#include <fstream>
#include <unordered_set>

#include "engine/fail.hpp"

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;

/// With room for the endings that outputs add, within the 255 bytes that file systems allow.
fs::path shortened(fs::path path) {
  constexpr std::size_t kLongestStem = 200;
  std::string stem = path.stem();
  if (stem.size() <= kLongestStem) return path;
  std::size_t end = kLongestStem;
  while (end > 1 && (stem[end] & 0xC0) == 0x80) --end;  // Not within a letter.
  return path.replace_filename(stem.substr(0, end) + path.extension().string());
}

}  // namespace

Mirror::Mirror(fs::path folder, const Inputs& inputs, Naming naming, bool resumed, const std::string& reserved)
    : folder_(std::move(folder)),
      inputs_(&inputs),
      naming_(std::move(naming)),
      resumed_(resumed),
      marked_(fs::exists(folder_ / media::kOutputMarker)) {
  const std::hash<std::string> hash;
  std::unordered_set<std::size_t> taken{hash(reserved)};
  for (std::size_t source = 0; source < inputs.size(); ++source) {
    const fs::path relative = shortened(inputs.relative(source));
    fs::path name = naming_(relative, inputs.kind(source));
    for (int copy = 2; !taken.insert(hash(name)).second; ++copy) {
      const std::string numbered =
          fmt::format("{}-{}{}", relative.stem().string(), copy, relative.extension().string());
      name = renamed_[source] = naming_(relative.parent_path() / numbered, inputs.kind(source));
    }
  }
}

void Mirror::requireFree(const fs::path& file) const {
  std::error_code ignored;
  // By way of a folder that is yet to be made, ".." would hide what is there.
  for (const fs::path& spelling : {file, file.lexically_normal()}) {
    if (!fs::exists(spelling, ignored)) continue;
    if (inputs_->reads(spelling))
      fail(ErrorKind::File, "the run would overwrite its input {}; name another folder", file.string());
    if (!marked_ && !resumed_) {
      fail(ErrorKind::File, "the run would overwrite {}, in a folder that fragsight did not make; name a new folder",
           file.string());
    }
  }
}

std::unique_ptr<Replacement> Mirror::protect(const fs::path& file) const {
  return resumed_ && !marked_ && fs::exists(file) ? std::make_unique<Replacement>(file) : nullptr;
}

void Mirror::create() const {
  makeFolder(folder_);
  const auto hidden = [](const fs::directory_entry& entry) {
    return entry.path().filename().native().starts_with('.');
  };
  if (std::all_of(fs::directory_iterator(folder_), {}, hidden)) std::ofstream(folder_ / media::kOutputMarker).close();
}

fs::path Mirror::operator[](std::size_t source) const {
  const auto found = renamed_.find(source);
  return folder_ / (found != renamed_.end() ? found->second
                                            : naming_(shortened(inputs_->relative(source)), inputs_->kind(source)));
}

std::string frameName(const fs::path& name, media::Source::Kind kind, int frame) {
  return kind == media::Source::Kind::Image ? name.string() : fmt::format("{}_{:06}", name.string(), frame);
}

}  // namespace fragsight::batch
