#include "toolkit/labels/json.hpp"

#include <fmt/format.h>

#include "toolkit/labels/text.hpp"

namespace fragsight::labels {

const nlohmann::json& fieldOf(const nlohmann::json& object, const char* key) {
  static const nlohmann::json kMissing;
  return object.contains(key) ? object[key] : kMissing;
}

std::string textOf(const nlohmann::json& value) {
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  if (value.is_null() || value.is_structured()) return {};
  return value.is_string() ? value.get<std::string>() : value.dump();
}

int wholeNumberOf(const nlohmann::json& value) { return static_cast<int>(numberIn(textOf(value)).value_or(0)); }

bool isSet(const nlohmann::json& value) { return flagIn(textOf(value)).value_or(false); }

std::optional<std::vector<double>> numbersOf(const nlohmann::json& list) {
  if (!list.is_array()) return std::nullopt;
  std::vector<double> numbers;
  const auto add = [&](const nlohmann::json& value) {
    const auto number = numberIn(textOf(value));
    if (number) numbers.push_back(*number);
    return number.has_value();
  };
  for (const nlohmann::json& item : list) {
    const bool added = item.is_array() && item.size() == 2 ? add(item[0]) && add(item[1]) : add(item);
    if (!added) return std::nullopt;
  }
  return numbers;
}

}  // namespace fragsight::labels
