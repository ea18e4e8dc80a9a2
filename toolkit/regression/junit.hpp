#pragma once

#include <string>
#include <vector>

namespace fragsight::regression {

struct Verdict {
  enum class Kind { Passed, Failed, Broken };  ///< A broken test could not be run.

  std::string suite;
  std::string name;
  Kind kind = Kind::Passed;
  std::string problem{};
  double seconds = 0;
  bool updated = false;  ///< Whether any of its goldens were written or removed.
};

/// A suite's verdicts come together.
std::string junitReport(const std::vector<Verdict>& verdicts);

}  // namespace fragsight::regression
