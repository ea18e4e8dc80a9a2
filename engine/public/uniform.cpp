#include <fragsight/uniform.hpp>

#include <algorithm>
#include <array>

#include "engine/public/checks.hpp"
#include "engine/public/uniform_arguments.hpp"

namespace fragsight {

Uniform::Uniform(std::string name, const Texture& texture, TextureFilter filter)
    : name_(std::move(name)), filter_(filter) {
  addTexture(texture);
}

Uniform::Uniform(std::string name, const TextureView& texture, TextureFilter filter)
    : name_(std::move(name)), filter_(filter) {
  addTexture(texture);
}

void Uniform::addTexture(const Texture& texture) {
  textures_.push_back({texture.view(), &engineTexture(texture).device()});
}

void Uniform::addTexture(const TextureView& texture) { textures_.push_back({texture, nullptr}); }

UniformArguments::UniformArguments(const engine::Device& device, std::span<const Uniform> uniforms) {
  for (const Uniform& uniform : uniforms) {
    if (std::ranges::find(arguments_, uniform.name_, &engine::Argument::name) != arguments_.end())
      fail(ErrorKind::Shader, "the uniform '{}' is given twice; remove one", uniform.name_);
    if (uniform.textures_.empty()) {
      arguments_.emplace_back(uniform.name_, numbersOf(uniform));
    } else {
      const std::span<const engine::SampledTexture> textures = textures_.emplace_back(checkedTextures(device, uniform));
      arguments_.emplace_back(uniform.name_, textures);
    }
  }
}

engine::UniformData UniformArguments::numbersOf(const Uniform& uniform) {
  using Kind = engine::UniformKind;
  constexpr std::array kByScalar{Kind::Bool, Kind::Int, Kind::Unsigned, Kind::Float};
  return {.type = &engine::uniformTypeOf(kByScalar[static_cast<int>(uniform.scalar_)], uniform.rows_, uniform.columns_),
          .count = static_cast<int>(uniform.components_.size()) / (uniform.rows_ * uniform.columns_),
          .components = uniform.components_.data()};
}

std::vector<engine::SampledTexture> UniformArguments::checkedTextures(const engine::Device& device,
                                                                      const Uniform& uniform) {
  std::vector<engine::SampledTexture> textures;
  for (const auto& [view, owner] : uniform.textures_) {
    try {
      if (owner != nullptr) requireSameContext(*owner, device, "the texture");
      engine::checkView(view);
    } catch (const Error& error) {
      fail(error.kind(), "the input '{}': {}", uniform.name_, error.what());
    }
    textures.push_back({view, uniform.filter_ == TextureFilter::Linear});
  }
  return textures;
}

}  // namespace fragsight
