#include "passes/identities/motion_model.hpp"

#include <algorithm>
#include <cmath>

namespace fragsight {
namespace {

// These standard deviations are parts of the box's size, over one second. They were chosen on MOT17.
constexpr BoxNumbers kDetectorNoise{0.08F, 0.02F, 0.08F, 0.04F};
constexpr BoxNumbers kFirstVelocity{1.5F, 0.7F, 0.2F, 0.2F};
constexpr BoxNumbers kAcceleration{0.6F, 0.3F, 0.05F, 0.05F};
constexpr float kWander = 0.1F;

float square(float value) { return value * value; }

BoxNumbers scalesOf(float width, float height) {
  const float size = std::sqrt(width * height);
  return {size, size, width, height};
}

/// A weak detection is mostly of a partly hidden object, whose box is less exact.
BoxNumbers detectorVariances(float width, float height, float confidence) {
  BoxNumbers variances{};
  for (int i = 0; i < 4; ++i)
    variances[i] = square(kDetectorNoise[i] * (i % 2 == 0 ? width : height) * (3 - (2 * confidence)));
  return variances;
}

}  // namespace

MotionModel::MotionModel(const cv::Rect2f& box, float confidence) {
  const BoxNumbers variances = detectorVariances(box.width, box.height, confidence);
  const BoxNumbers scales = scalesOf(box.width, box.height);
  for (int i = 0; i < 4; ++i) axes_[i] = {numbersOf(box)[i], 0, variances[i], 0, square(kFirstVelocity[i] * scales[i])};
}

void MotionModel::predict(float seconds, bool hidden) {
  const BoxNumbers scales = scalesOf(axes_[2].value, axes_[3].value);
  for (int i = 0; i < 4; ++i) {
    auto& [value, velocity, variance, covariance, velocityVariance] = axes_[i];
    const bool isSide = i >= 2;
    if (isSide && hidden) velocity = 0;
    const float noise = square(kAcceleration[i] * scales[i]) * seconds;
    value = isSide ? std::max(value + (velocity * seconds), value / 2) : value + (velocity * seconds);
    variance +=
        seconds * ((2 * covariance) + (seconds * (velocityVariance + (noise / 3))) + square(kWander * scales[i]));
    covariance += seconds * (velocityVariance + (noise / 2));
    velocityVariance += noise;
  }
}

void MotionModel::warp(const cv::Matx23f& motion) {
  auto& [x, y, width, height] = axes_;
  const cv::Vec2f centre = motion * cv::Vec3f(x.value, y.value, 1);
  const cv::Vec2f velocity = motion * cv::Vec3f(x.velocity, y.velocity, 0);
  x.value = centre[0];
  y.value = centre[1];
  x.velocity = velocity[0];
  y.velocity = velocity[1];
  const float zoom = std::sqrt(std::abs((motion(0, 0) * motion(1, 1)) - (motion(0, 1) * motion(1, 0))));
  width.value *= zoom;
  height.value *= zoom;
}

void MotionModel::correct(const cv::Rect2f& box, float confidence, float unseen) {
  const BoxNumbers noises = detectorVariances(box.width, box.height, confidence);
  for (int i = 0; i < 4; ++i) {
    auto& [value, velocity, variance, covariance, velocityVariance] = axes_[i];
    const float error = numbersOf(box)[i] - value;
    // Past three standard deviations the object has changed course, and the filter must not lag behind it.
    const float excess = std::max(square(error) - (9 * (variance + noises[i])), 0.0F);
    variance += excess;
    if (i < 2 && unseen > 1e-3F) {
      covariance += excess / unseen / 2;
      velocityVariance += excess / square(unseen) / 2;
    }
    const float gain = variance / (variance + noises[i]);
    const float velocityGain = covariance / (variance + noises[i]);
    value += gain * error;
    velocity += velocityGain * error;
    velocityVariance = std::max(velocityVariance - (velocityGain * covariance), 0.0F);
    covariance *= 1 - gain;
    variance = gain * noises[i];
  }
}

cv::Rect2f MotionModel::box() const {
  const auto [x, y, width, height] = numbers();
  return {x - (width / 2), y - (height / 2), width, height};
}

BoxNumbers MotionModel::variances() const {
  BoxNumbers variances = detectorVariances(axes_[2].value, axes_[3].value, 1);
  for (int i = 0; i < 4; ++i) variances[i] += axes_[i].variance;
  return variances;
}

}  // namespace fragsight
