#pragma once

#include <cmath>

namespace fragsight::batch {

/// How pixels and angles are written, and how scores are.
inline double hundredths(double value) { return std::round(value * 100) / 100; }
inline double tenThousandths(double value) { return std::round(value * 10000) / 10000; }

}  // namespace fragsight::batch
