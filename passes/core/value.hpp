#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <fragsight/texture_view.hpp>

// The values of options and of results' fields, as the front ends see them without knowing the pipeline.
namespace fragsight {

/// A texture that came back as a result.
struct TextureValue {
  std::string name;
  Format format = Format::RGBA8;
  cv::Mat texels{};  ///< They are as `Context::read` gives them.

  // A batch writes the rest in the place of the texels.
  cv::Size size{};
  std::vector<double> mean{};
  std::map<std::string, std::string> files{};  ///< Their keys are the types of file.

  /// Copies share their texels.
  bool operator==(const TextureValue& other) const { return name == other.name && texels.data == other.texels.data; }
};

class Result;
struct Schema;

/// What one stage of a user's pipeline found.
struct StageValue {
  std::string name;
  const Schema* schema = nullptr;
  std::shared_ptr<const Result> result{};
  std::size_t count = 0;  ///< It has so many items.
  std::string json{};     ///< A line that was read back has this in the place of the result.

  bool operator==(const StageValue& other) const = default;
};

using Numbers = std::vector<double>;
using Names = std::vector<std::string>;
using NamedNumbers = std::vector<std::pair<std::string, double>>;
using NamedBytes = std::map<std::string, std::string>;
using TextureValues = std::vector<TextureValue>;
using StageValues = std::vector<StageValue>;

/// `std::monostate` stands for an empty optional.
using Value = std::variant<std::monostate, bool, std::int64_t, double, std::string, Numbers, Names, NamedNumbers,
                           NamedBytes, TextureValues, StageValues>;

inline bool isEmpty(const Value& value) { return std::holds_alternative<std::monostate>(value); }

/// Requires a bool, an integer or a number.
inline double numberOf(const Value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? 1 : 0;
  const auto* whole = std::get_if<std::int64_t>(&value);
  return whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value);
}

template <typename Type>
Value toValue(const Type& value) {
  if constexpr (requires { value.has_value(); }) {
    return value ? toValue(*value) : Value();
  } else if constexpr (std::is_floating_point_v<Type>) {
    return static_cast<double>(value);
  } else if constexpr (std::is_integral_v<Type> && !std::is_same_v<Type, bool>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::is_same_v<Type, cv::Rect2f>) {
    return Numbers{value.x, value.y, value.width, value.height};
  } else if constexpr (std::is_same_v<Type, cv::Size>) {
    return Numbers{1.0 * value.width, 1.0 * value.height};
  } else {
    return value;
  }
}

}  // namespace fragsight
