#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

// Tools write one field in many ways, so these never throw for a value's type.
namespace fragsight::labels {

/// Null if it is missing.
const nlohmann::json& fieldOf(const nlohmann::json& object, const char* key);

/// The same for 7, 7.0 and "7". Empty for null.
std::string textOf(const nlohmann::json& value);
/// 0 for what is no number.
int wholeNumberOf(const nlohmann::json& value);
bool isSet(const nlohmann::json& value);

/// From a list of numbers, or of pairs of them. Gives nothing if it holds anything else.
std::optional<std::vector<double>> numbersOf(const nlohmann::json& list);

}  // namespace fragsight::labels
