#pragma once

#include <span>
#include <string>

#include <fragsight/limb_finder.hpp>

#include "apps/bench/peer_script.hpp"

namespace fragsight::bench {

struct LimbWork {
  std::string title;
  cv::Mat image;  ///< BGR.
  LimbOptions options;
};

/// The same search on all CPU threads: by `cv::filter2D`, and by `cv::dft` with the masks' spectra kept.
void runOpenCvPeers(const BenchSettings& settings, const LimbWork& work);

/// For limbs_torch.py.
ScriptCase scriptCaseOf(const LimbWork& work);

/// A bank of kernels by `cv::filter2D` on all CPU threads.
void runFilterPeer(const BenchSettings& settings, const cv::Mat& image, std::span<const cv::Mat> kernels);

}  // namespace fragsight::bench
