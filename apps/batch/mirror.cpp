#include "apps/batch/mirror.hpp"

#include <fmt/core.h>

#include <fstream>
#include <unordered_set>

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMarker = ".fragsight-output";

}  // namespace

Mirror::Mirror(fs::path folder, const Inputs& inputs, Naming naming, const std::string& reserved)
    : folder_(std::move(folder)), inputs_(&inputs), naming_(std::move(naming)) {
  const std::hash<std::string> hash;
  std::unordered_set<std::size_t> taken{hash(reserved)};
  for (std::size_t source = 0; source < inputs.size(); ++source) {
    const fs::path relative = inputs.relative(source);
    fs::path name = naming_(relative, inputs.kind(source));
    for (int copy = 2; !taken.insert(hash(name)).second; ++copy) {
      const std::string numbered =
          fmt::format("{}-{}{}", relative.stem().string(), copy, relative.extension().string());
      name = renamed_[source] = naming_(relative.parent_path() / numbered, inputs.kind(source));
    }
  }
}

bool Mirror::madeByARun(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / kMarker, ignored);
}

void Mirror::create() const {
  makeFolder(folder_);
  std::error_code ignored;
  if (fs::is_empty(folder_, ignored)) std::ofstream(folder_ / kMarker).close();
}

fs::path Mirror::operator[](std::size_t source) const {
  const auto found = renamed_.find(source);
  return folder_ /
         (found != renamed_.end() ? found->second : naming_(inputs_->relative(source), inputs_->kind(source)));
}

std::string frameName(const fs::path& name, media::Source::Kind kind, int frame) {
  return kind == media::Source::Kind::Image ? name.string() : fmt::format("{}_{:06}", name.string(), frame);
}

}  // namespace fragsight::batch
