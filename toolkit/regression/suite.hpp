#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "passes/user/directive.hpp"
#include "toolkit/regression/comparison.hpp"

// A pipeline's tests, as its .test file gives them. docs/shader-tests.md describes the file.
namespace fragsight::regression {

constexpr int kSuiteVersion = 1;
constexpr int kMaxFrames = 1000;

struct Case {
  struct Input {
    user::Place place;
    std::filesystem::path path;
  };
  struct Setting {
    user::Place place;
    std::string parameter;
    double value;
  };
  struct Textures {
    user::Place place;
    std::vector<std::string> names;
  };
  struct Allowance {
    Textures textures;  ///< With no names it is for all.
    Tolerance tolerance;
  };

  user::Place place;
  std::string name{};
  std::vector<Input> inputs{};
  std::vector<Setting> settings{};
  std::vector<Textures> checks{};  ///< If there are none, every pass is checked.
  std::vector<Allowance> allowances{};
  int skipped = 0;
  std::optional<int> frames{};

  /// The last that names the texture, or else the last for all.
  [[nodiscard]] Tolerance toleranceFor(const std::string& texture) const;
};

/// `text` is as `user::plainText` gives it.
std::vector<Case> parseCases(const std::string& file, std::string_view text);

}  // namespace fragsight::regression
