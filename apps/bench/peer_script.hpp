#pragma once

#include <nlohmann/json.hpp>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>

#include "apps/bench/settings.hpp"

namespace fragsight::bench {

struct ScriptCase {
  nlohmann::json header;  ///< Its "work" is that of the figures.
  cv::Mat image;          ///< 8-bit and continuous.
};

/// Gives the cases to a script that lies beside the program, as peer_script.py reads them. Says so if the interpreter
/// lacks the module that the script needs, or the script fails.
void runPeerScript(const BenchSettings& settings, const std::string& module, const std::string& script,
                   std::span<const ScriptCase> cases);

}  // namespace fragsight::bench
