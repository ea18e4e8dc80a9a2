#pragma once

#include <istream>

#include <fragsight/evaluation.hpp>

namespace fragsight::evaluation {

/// Reads what `people`, `detect` or `faces` wrote. Throws, naming the line, if it is damaged or a repeat.
std::vector<ImageDetections> readResults(std::istream& lines, const std::string& name);

/// Gives one line, with the fields that docs/eval.md lists.
std::string toJson(const Evaluation& scores);

}  // namespace fragsight::evaluation
