#include "passes/user/files.hpp"

#include "passes/common/whole_file.hpp"

namespace fragsight::user {

Recipe Files::readRecipe(const std::filesystem::path& file) {
  constexpr int kMaxLookupMegabytes = 200;
  sought_.insert(file);
  Recipe recipe = parseRecipe(file, plainText(file, read(file, kMaxTypedMegabytes)),
                              [this](const std::string& path) { return includedText(path); });
  for (TextureRecipe& texture : recipe.textures) {
    if (texture.lookup.empty()) continue;
    sought_.insert(texture.lookup);
    texture.place.answerFor([&] { texture.lookupBytes = read(texture.lookup, kMaxLookupMegabytes); });
  }
  return recipe;
}

const std::string& Files::read(const std::string& path, int mostMegabytes) {
  if (const auto found = contents_.find(path); found != contents_.end()) return found->second;
  if (!onDisk_) fail(ErrorKind::File, "{} did not travel with the pipeline", path);
  return contents_.emplace(path, readWholeFile(path, mostMegabytes)).first->second;
}

std::optional<std::string> Files::includedText(const std::string& path) {
  sought_.insert(path);
  std::error_code missing;
  const bool exists = contents_.contains(path) || (onDisk_ && std::filesystem::exists(path, missing));
  return exists ? std::optional(plainText(path, read(path, kMaxTypedMegabytes))) : std::nullopt;
}

}  // namespace fragsight::user
