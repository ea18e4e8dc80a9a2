#include "passes/user/glsl_type.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

namespace fragsight::user {

std::optional<GlslType> GlslType::named(std::string_view word) {
  using enum engine::UniformKind;
  static const auto kTypes = [] {
    std::map<std::string, GlslType, std::less<>> types;
    for (int rows = 1; rows <= 4; ++rows) {
      for (const engine::UniformKind kind : {Bool, Int, Unsigned, Float})
        types[GlslType{kind, rows}.text()] = {kind, rows};
      for (int columns = 2; rows > 1 && columns <= 4; ++columns)
        types[fmt::format("mat{}x{}", columns, rows)] = {Float, rows, columns};
      if (rows > 1) types[fmt::format("mat{}", rows)] = {Float, rows, rows};
    }
    return types;
  }();
  const auto found = kTypes.find(word);
  return found == kTypes.end() ? std::nullopt : std::optional(found->second);
}

std::string GlslType::text() const {
  constexpr std::array kScalars{"bool", "int", "uint", "float"};
  constexpr std::array kVectors{"bvec", "ivec", "uvec", "vec"};
  const auto index = static_cast<std::size_t>(kind);
  std::string name = rows == 1 ? kScalars.at(index) : fmt::format("{}{}", kVectors.at(index), rows);
  if (columns > 1) name = fmt::format("mat{}x{}", columns, rows);
  return length == 0 ? name : fmt::format("{}[{}]", name, length);
}

}  // namespace fragsight::user
