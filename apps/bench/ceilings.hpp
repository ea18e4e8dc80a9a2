#pragma once

#include "apps/bench/settings.hpp"

namespace fragsight::bench {

/// What the machine can do at best, from which the floors are worked out.
void measureCeilings(const BenchSettings& settings);

}  // namespace fragsight::bench
