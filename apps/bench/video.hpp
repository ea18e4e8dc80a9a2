#pragma once

#include "apps/bench/settings.hpp"

namespace fragsight::bench {

struct VideoCases {
  std::string sample;       ///< The clips are made of this video's frames.
  std::vector<int> size{};  ///< By default it is 1920x1080.
  int clips = 10;
  int frames = 3000;  ///< Each clip has about so many.
  std::vector<std::string> commands{"people", "faces", "scenes", "limbs", "draw", "redact", "detect"};
  std::string network = "yolox-nano";  ///< It is the model for `detect`.
  std::vector<std::string> decoders{"auto", "software", "hardware"};
};

/// Whole commands over several clips, start-up included, beside decoding alone and the GPU's part alone.
void benchmarkVideo(const BenchSettings& settings, const VideoCases& cases);

}  // namespace fragsight::bench
