#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/regression/junit.hpp"

namespace fragsight::regression {

struct ShaderTestSettings {
  std::vector<std::string> paths;  ///< Pipelines, their .test files, or folders to search for those.
  std::vector<std::string> cases;  ///< Empty for all.
  bool update = false;
  std::string junit;
  std::string failures;
  std::optional<int> device;
};

/// `fragsight shader test`. Prints each verdict as it comes, and returns the worst. Throws if it cannot start.
Verdict::Kind runShaderTests(const ShaderTestSettings& settings);

}  // namespace fragsight::regression
