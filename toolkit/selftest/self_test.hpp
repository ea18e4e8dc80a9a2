#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <fragsight/context.hpp>

// `fragsight info --check` runs every pipeline on one picture, and compares what it finds with the known answers of
// assets/selftest/cases.json. With that, a user can vouch for a GPU that the project has never run on.
namespace fragsight::selftest {

/// One case, run in one way.
struct Trial {
  double milliseconds = 0;
  std::string problem{};  ///< It is empty if the answer was right.
};

struct Row {
  std::string name;
  std::string skipped{};  ///< It says why the case did not run, if it did not.
  Trial fragment{};
  Trial compute{};
  std::optional<Trial> cuda{};  ///< It is set if the pipeline has CUDA stages, and the device can run them.
};

/// The frames of every case have this size.
constexpr int kSide = 384;

/// Hands over each row as it is done. A failure is a row's problem, and does not end the run.
void run(const Context& context, const std::function<void(const Row&)>& report);

std::optional<std::string_view> embeddedFile(std::string_view path);

}  // namespace fragsight::selftest
