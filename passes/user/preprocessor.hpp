#pragma once

#include <map>
#include <optional>
#include <string>

#include "engine/source_lines.hpp"

namespace fragsight::user {

/// Follows `#define` and `#if` far enough to tell which lines the compiler skips. Where it cannot tell, as for a
/// driver's own macros, it keeps both branches.
class Preprocessor {
 public:
  void define(const std::string& name, const std::string& value) { macros_[name] = value; }
  [[nodiscard]] bool mayDefine(const std::string& name) const { return macros_.contains(name); }

  /// The same lines, with those that are surely skipped made empty. Their macros hold for later calls.
  engine::SourceLines live(engine::SourceLines lines);

  /// The value of an expression in whole numbers, if that can be told.
  [[nodiscard]] std::optional<double> evaluate(std::string_view expression) const;

 private:
  class Evaluator;
  struct Branch {
    std::optional<bool> taken;
    std::optional<bool> earlierTaken;
    std::optional<bool> outerTaken;
  };

  void follow(std::string_view word, std::string_view rest, std::vector<Branch>& open);

  /// A macro has no value here if it may or may not be defined.
  std::map<std::string, std::optional<std::string>, std::less<>> macros_;
};

}  // namespace fragsight::user
