#include "engine/workspace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/fail.hpp"

namespace fragsight::engine {

Workspace::Workspace(Context context, WorkspaceOptions options)
    : context_(std::move(context)), options_(std::move(options)), timer_(device(), options_.timePasses) {
  options_.executor = device().resolve(options_.executor);
}

Workspace::Named& Workspace::entry(std::string_view name) {
  const auto found = std::ranges::find(textures_, name, &Named::name);
  return found != textures_.end() ? *found : textures_.emplace_back(Named{std::string(name), Texture(device())});
}

Texture& Workspace::texture(std::string_view name, const TextureShape& shape) {
  Named& named = entry(name);
  named.alias.reset();
  return named.texture.reshape(shape);
}

void Workspace::alias(std::string_view name, std::shared_ptr<const Texture> texture) {
  entry(name).alias = std::move(texture);
}

const Texture& Workspace::texture(std::string_view name) const {
  const auto found = std::ranges::find(textures_, name, &Named::name);
  if (textures_.empty()) fail(ErrorKind::Argument, "there is no texture '{}' yet; run a frame first", name);
  if (found == textures_.end()) {
    fail(ErrorKind::Argument, "there is no texture '{}'; choose from {}", name, fmt::join(textureNames(), ", "));
  }
  return found->alias ? *found->alias : found->texture;
}

std::vector<std::string> Workspace::textureNames() const {
  std::vector<std::string> names;
  names.reserve(textures_.size());
  for (const Named& named : textures_) names.push_back(named.name);
  return names;
}

}  // namespace fragsight::engine
