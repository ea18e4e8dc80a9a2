#pragma once

#include <optional>
#include <string>
#include <vector>

#include <fragsight/context.hpp>

#include "apps/bench/report.hpp"

// This folder is fragsight-bench. Each pipeline has a file that times it beside its peers, and adds the measurements to
// a `Report`. The peers in PyTorch are the Python scripts here. ceilings.hpp measures what the machine can do at best,
// and targets/ compares a run with the project's targets. docs/performance.md has the commands and the figures.
namespace fragsight::bench {

/// What every pipeline's benchmark shares.
struct BenchSettings {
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
