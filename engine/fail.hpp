#pragma once

#include <fmt/format.h>

#include <utility>

#include <fragsight/error.hpp>

namespace fragsight {

template <typename... Values>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Values...> message, Values&&... values) {
  throw Error(kind, fmt::format(message, std::forward<Values>(values)...));
}

/// NaN is outside every range.
inline void requireRange(const char* name, double value, double low, double high) {
  const bool inside = value >= low && value <= high;
  if (!inside) fail(ErrorKind::Argument, "{} is {:g}; it must be from {:g} to {:g}", name, value, low, high);
}

inline void requireAtLeast(const char* name, int value, int low) {
  if (value < low) fail(ErrorKind::Argument, "{} is {}; it must be at least {}", name, value, low);
}

}  // namespace fragsight
