#pragma once

#include <nlohmann/json.hpp>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>

#include "apps/bench/settings.hpp"

namespace fragsight::bench {

struct TorchCase {
  nlohmann::json header;  ///< Its "work" is that of the figures.
  cv::Mat image;          ///< 8-bit and continuous.
};

/// Gives the cases to a script that lies beside the program, as torch_peer.py reads them. Says so if it cannot run.
void runTorchPeer(const Settings& settings, const std::string& script, std::span<const TorchCase> cases);

}  // namespace fragsight::bench
