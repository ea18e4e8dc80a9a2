#pragma once

#include <fragsight/face_detector.hpp>

#include "passes/cnn/windows.hpp"
#include "tests/support/support.hpp"

namespace fragsight::test {

/// Seeded weights for layers given without them, which keep every map's values near 1.
FaceNetwork randomNetwork(std::vector<NetworkLayer> layers, Head head);
/// A window of 12 and a stride of 4, which compiles quickly.
FaceNetwork smallNetwork();

/// Every window whose logit reaches the floor.
std::vector<ListedWindow> scan(const FaceNetwork& network, const FaceOptions& options, const cv::Mat& image,
                               float floor = -1e30F);

// What must hold for CUDA and for each executor, which `path` chooses.
void checkDenseEqualsWindowByWindow(const FaceOptions& path);
void checkAgreesWithPyTorch(const FaceOptions& path);
void checkFloorChoosesWindows(const FaceOptions& path);
void checkPagesLeaveNoSeam(const FaceOptions& path);
void checkSizesAndFramesInFlight(const FaceOptions& path);

}  // namespace fragsight::test
