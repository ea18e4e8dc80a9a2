#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <fragsight/shader_pipeline.hpp>

#include "passes/user/directive.hpp"
#include "toolkit/regression/comparison.hpp"

// A pipeline's tests, as its .test file gives them. docs/shader-tests.md describes the file.
namespace fragsight::regression {

constexpr int kSuiteVersion = 2;
constexpr int kMaxFrames = 1000;

struct Case {
  struct Input {
    user::Place place;
    std::filesystem::path path;
  };
  struct Setting {
    user::Place place;
    std::string parameter;
    std::vector<double> values;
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
  std::map<std::string, Input> bindings{};  ///< These are of the further inputs, by name.
  std::optional<cv::Size> size{};           ///< Without an input, the frames are black and have this size.
  double time = 0;                          ///< It is the first frame's.
  double rate = 30;
  std::optional<cv::Point> mouse{};
  ShaderFilter filter = ShaderFilter::Auto;
  ShaderWrap wrap = ShaderWrap::Auto;
  int version = 1;

  /// The last that names the texture, or else the last for all.
  [[nodiscard]] Tolerance toleranceFor(const std::string& texture) const;
};

/// `text` is as `user::plainText` gives it.
std::vector<Case> parseCases(const std::string& file, std::string_view text);

}  // namespace fragsight::regression
