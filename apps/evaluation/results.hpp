#pragma once

#include <istream>

#include "apps/evaluation/curve.hpp"

namespace fragsight::evaluation {

/// One line from `people`, `detect` or `faces`.
struct Result {
  std::string source;
  int frame = 0;
  cv::Size size{};  ///< Empty if the line does not say.
  std::vector<Found> found{};
  std::string error{};
};

/// Reads JSON Lines. Throws, naming the line, if one is anything else or repeats an image.
std::vector<Result> readResults(std::istream& lines, const std::string& name);

}  // namespace fragsight::evaluation
