#pragma once

#include "apps/bench/settings.hpp"

namespace fragsight::bench {

struct LiveCases {
  std::string sample;       ///< The streams are made of this video's frames.
  std::vector<int> size{};  ///< By default it is 1920x1080.
  int streams = 64;
  double seconds = 20;
  double warmUp = 10;  ///< So many seconds come first, in which the program starts, and do not count.
  std::string network = "yolox-nano";
  std::string decoder = "auto";
  std::string names{};
};

/// `detect --ids` on streams that arrive at 30 frames a second: how many frames get a result, and how late.
void benchmarkLive(const BenchSettings& settings, const LiveCases& cases);

/// The time that identities take for a frame of 50 objects, and of 1,000.
void benchmarkIdentities(const BenchSettings& settings);

}  // namespace fragsight::bench
