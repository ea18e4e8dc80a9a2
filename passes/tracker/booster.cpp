#include "passes/tracker/booster.hpp"

#include <cmath>

namespace fragsight {

Sample sampleOf(const cv::KeyPoint& keypoint) {
  const float angle = keypoint.angle * static_cast<float>(CV_PI / 180);
  return {keypoint.pt.x, keypoint.pt.y, keypoint.size / 2, std::cos(angle), std::sin(angle)};
}

std::vector<HaarFeature> randomFeatures(int count, cv::RNG& random) {
  constexpr float kRadius = 7;
  constexpr auto kTurn = static_cast<float>(2 * CV_PI);
  std::vector<HaarFeature> features(count);
  for (HaarFeature& feature : features) {
    const float distance = kRadius * std::sqrt(random.uniform(0.F, 1.F));
    const float bearing = random.uniform(0.F, kTurn);
    const float direction = random.uniform(0.F, kTurn);
    // An error in scale or angle moves the far squares most, so they are larger.
    const float reach = random.uniform(1.F, 2.F) + 0.15F * distance;
    feature = {distance * std::cos(bearing), distance * std::sin(bearing), reach, std::cos(direction),
               std::sin(direction)};
  }
  return features;
}

std::unique_ptr<Booster> makeBooster(engine::Device& device, BoostingShape shape, std::uint32_t seed,
                                     [[maybe_unused]] std::optional<int> cudaDevice, bool timed) {
  cv::RNG random(seed);
  std::vector<HaarFeature> features = randomFeatures(shape.features, random);
#if FRAGSIGHT_CUDA
  if (cudaDevice) return makeCudaBooster(device, shape, features, *cudaDevice, timed);
#endif
  return makeHostBooster(device, shape, std::move(features), timed);
}

}  // namespace fragsight
