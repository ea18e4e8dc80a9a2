#include "passes/cnn/windows.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <opencv2/core.hpp>

#include "passes/common/half.hpp"

namespace fragsight {
namespace {

float fromHalf(std::uint32_t bits) { return std::bit_cast<Half>(static_cast<std::uint16_t>(bits)); }
float degreesOf(float sine, float cosine) { return std::atan2(sine, cosine) * static_cast<float>(180 / CV_PI); }

}  // namespace

std::vector<ListedWindow> listedWindows(std::span<const engine::AppendList::Entry> entries, const WindowPlan& plan) {
  std::vector<engine::AppendList::Entry> sorted(entries.begin(), entries.end());
  std::ranges::sort(sorted, {}, &engine::AppendList::Entry::key);
  std::vector<ListedWindow> windows;
  bool whole = false;
  for (const auto& [key, payload] : sorted) {
    const std::size_t pair = key % kKeysPerPosition;
    if (pair == 0) {
      const auto place = plan.windowAt(static_cast<int>(key / kKeysPerPosition));
      whole = place.has_value();
      if (whole) windows.push_back({*place});
    }
    if (!whole) continue;
    windows.back().outputs[2 * pair] = fromHalf(payload);
    windows.back().outputs[2 * pair + 1] = fromHalf(payload >> 16);
  }
  // A network can overflow 16 bits.
  std::erase_if(windows, [](const ListedWindow& window) {
    return !std::ranges::all_of(window.outputs, [](float output) { return std::isfinite(output); });
  });
  return windows;
}

Face faceIn(const ListedWindow& window, const FaceNetwork& network, cv::Size frame) {
  const auto& outputs = window.outputs;
  Face face{.box = {}, .score = logitOf(network.head, outputs.data())};
  const float half = static_cast<float>(network.window()) / 2;
  cv::Point2f centre = cv::Point2f(window.place.corner) + cv::Point2f(half, half);
  float side = network.faceSize;
  if (network.head == Head::Direct) {
    centre += cv::Point2f(std::clamp(outputs[1], -half, half), std::clamp(outputs[2], -half, half));
    side *= std::exp2(std::clamp(outputs[3], -1.0F, 1.0F));
    face.yaw = outputs[4];
    face.pitch = outputs[5];
    face.roll = outputs[6];
  } else {
    const ManifoldPhases phases = phasesOf(outputs.data());
    const float sum = degreesOf(phases.sumSine, phases.sumCosine);
    const float difference = degreesOf(phases.differenceSine, phases.differenceCosine);
    face.yaw = (sum + difference) / 2;
    face.roll = (sum - difference) / 2;
  }
  const float across = static_cast<float>(frame.width) / static_cast<float>(window.place.level.width);
  const float down = static_cast<float>(frame.height) / static_cast<float>(window.place.level.height);
  side *= (across + down) / 2;
  face.box = {centre.x * across - side / 2, centre.y * down - side / 2, side, side};
  return face;
}

}  // namespace fragsight
