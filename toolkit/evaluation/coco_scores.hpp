#pragma once

#include <fragsight/evaluation.hpp>

namespace fragsight::evaluation {

/// The scores of each class that has objects. Unless the rule goes by class there is one, with an empty name.
std::map<std::string, CocoScores> cocoScoresOf(std::span<const DetectionTrial> trials, const MatchRule& rule,
                                               std::span<const LabelledBox> missedElsewhere);

CocoScores meanOf(const std::map<std::string, CocoScores>& classes);

}  // namespace fragsight::evaluation
