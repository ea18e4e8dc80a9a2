#pragma once

#include <optional>
#include <string>
#include <vector>

#include <fragsight/context.hpp>

#include "apps/bench/report.hpp"

namespace fragsight::bench {

/// What every pipeline's benchmark shares.
struct Settings {
  Report& report;
  std::optional<int> device{};
  std::vector<std::string> executors{"compute", "fragment"};
  double seconds = 1;
  bool peers = true;
  std::string python = "python3";
};

inline Executor executorNamed(const std::string& name) {
  return name == "compute" ? Executor::Compute : Executor::Fragment;
}

}  // namespace fragsight::bench
