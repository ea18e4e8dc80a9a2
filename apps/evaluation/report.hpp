#pragma once

#include <functional>

#include "apps/evaluation/results.hpp"
#include "apps/labels/pairing.hpp"

namespace fragsight::evaluation {

struct ScoringOptions {
  MatchRule rule{};
  labels::Unlisted unlisted = labels::Unlisted::Background;
  bool subset = false;  ///< Labelled images without a result are left out, instead of counting as missed.
  std::function<void(const std::string&)> report = [](const std::string&) {};
};

struct Scores {
  Curve curve;
  std::optional<Suggestion> suggestion;
  std::size_t withoutResult;  ///< Labelled images.
  std::size_t withoutTruth;   ///< Results.
  std::size_t failed;         ///< Error lines, and images whose boxes cannot be read.
};

/// Reports all that does not pair up. Throws if nothing does.
Scores score(const labels::Truth& truth, std::span<const Result> results, const ScoringOptions& options);

/// One line, with the fields that docs/eval.md lists.
std::string toJson(const Scores& scores);

}  // namespace fragsight::evaluation
