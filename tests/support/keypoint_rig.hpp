#pragma once

#include "passes/tracker/grey_frame.hpp"
#include "passes/tracker/integral.hpp"
#include "passes/tracker/keypoints.hpp"
#include "tests/support/support.hpp"

namespace fragsight::test {

/// The tracker's GLSL stages, with every texture left to look at.
struct Rig {
  explicit Rig(Executor executor) : workspace(context(), {.executor = executor}) {}

  std::vector<cv::KeyPoint> find(const cv::Mat& image) {
    frame.load(image);
    return finder->find(frame.pixels(), integral.run(frame.texture()));
  }

  engine::Device::Scope scope{deviceOf(context())};
  engine::Workspace workspace;
  GreyFrame frame{workspace};
  IntegralImage integral{workspace};
  std::unique_ptr<KeypointFinder> finder = makeHessianFinder(workspace);
};

}  // namespace fragsight::test
