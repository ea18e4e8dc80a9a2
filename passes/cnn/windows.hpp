#pragma once

#include <array>
#include <span>
#include <vector>

#include "engine/transfer.hpp"
#include "passes/cnn/window_plan.hpp"

namespace fragsight {

struct ListedWindow {
  WindowPlan::Window place;
  std::array<float, std::size_t{2} * kOutputPairs> outputs{};
};

/// The windows in a network's list, in the order of their grid positions.
std::vector<ListedWindow> listedWindows(std::span<const engine::AppendList::Entry> entries, const WindowPlan& plan);

/// What a window says, in the frame's pixels. The score is its logit.
Face faceIn(const ListedWindow& window, const FaceNetwork& network, cv::Size frame);

}  // namespace fragsight
