#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "engine/uniform_types.hpp"

namespace fragsight::user {

/// A scalar, a vector or a matrix, or an array of those.
struct GlslType {
  /// Empty for any other word.
  static std::optional<GlslType> named(std::string_view word);

  engine::UniformKind kind = engine::UniformKind::Float;
  int rows = 1;
  int columns = 1;
  int length = 0;  ///< It is 0 unless this is an array.

  [[nodiscard]] int numbers() const { return rows * columns * std::max(length, 1); }
  [[nodiscard]] bool isScalar() const { return rows == 1 && length == 0; }
  /// As a declaration spells it.
  [[nodiscard]] std::string text() const;
};

}  // namespace fragsight::user
