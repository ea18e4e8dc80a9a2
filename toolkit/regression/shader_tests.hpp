#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toolkit/regression/junit.hpp"

// This folder is `fragsight shader test`: regression tests for users' pipelines. suite.hpp reads the cases of a .test
// file, and a `SuiteRunner` runs each under both executors and compares its textures with goldens in .npy files.
// junit.hpp reports the verdicts. docs/shader-tests.md describes the command.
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
