#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "passes/user/recipe.hpp"

namespace fragsight::user {

/// Holds numbers in the form that a uniform of one type takes. What it gives is valid until it is next set.
class UniformValue {
 public:
  explicit UniformValue(const GlslType& type)
      : type_(&engine::uniformTypeOf(type.kind, type.rows, type.columns)),
        count_(std::max(type.length, 1)),
        words_(type.numbers()) {}

  /// Numbers that are too many are left out, and those that are missing are 0.
  engine::UniformData of(std::span<const double> numbers) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] = wordOf(i < numbers.size() ? numbers[i] : 0);
    return {type_, count_, words_.data()};
  }

  engine::UniformData of(const Recipe& recipe, const UniformRecipe& uniform) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] = wordOf(recipe.parameters[uniform.first + i].value);
    return {type_, count_, words_.data()};
  }

 private:
  [[nodiscard]] std::uint32_t wordOf(double number) const {
    if (type_->kind == engine::UniformKind::Float) return std::bit_cast<std::uint32_t>(static_cast<float>(number));
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(number));
  }

  const engine::UniformType* type_;
  int count_;
  std::vector<std::uint32_t> words_;
};

}  // namespace fragsight::user
