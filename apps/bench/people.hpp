#pragma once

#include <string>
#include <vector>

#include <fragsight/context.hpp>

namespace fragsight::bench {

struct PeopleCases {
  std::vector<std::string> models{"opencv", "paper", "default", "default-colour"};
  std::vector<std::string> executors{"compute", "fragment"};
  double seconds = 1;
  bool peer = true;
};

/// Prints the times of each case, and of OpenCV's `HOGDescriptor`, on one BGR frame.
void benchmarkPeople(std::optional<int> device, const cv::Mat& frame, const PeopleCases& cases);

}  // namespace fragsight::bench
