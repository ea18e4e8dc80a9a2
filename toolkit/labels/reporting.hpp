#pragma once

#include <filesystem>

#include <fragsight/evaluation.hpp>

#include "engine/fail.hpp"

// The toolkit's public functions accept empty callbacks, and throw only `Error`.
namespace fragsight::labels {

/// Gives a copy of the options whose callbacks can all be called.
template <typename Options>
Options withCallbacks(Options options) {
  if (!options.report) options.report = [](const std::string& /*message*/) {};
  if constexpr (requires { options.checkpoint; }) {
    if (!options.checkpoint) options.checkpoint = [] {};
  }
  return options;
}

/// Runs the work, and turns a failure of the file system into an `Error`.
template <typename Work>
auto withFileErrors(Work work) {
  try {
    return work();
  } catch (const std::filesystem::filesystem_error& error) {
    fail(ErrorKind::File, "{}", error.what());
  }
}

}  // namespace fragsight::labels
