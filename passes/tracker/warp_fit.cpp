#include "passes/tracker/warp_fit.hpp"

#include <algorithm>
#include <vector>

namespace fragsight {
namespace {

/// Shift, zoom, turn, two shears, and two of perspective.
using Parameters = cv::Vec<double, 8>;

cv::Matx<double, 2, 8> jacobianAt(cv::Vec2d place) {
  const double x = place[0];
  const double y = place[1];
  const std::array values{1.0, 0.0, x, -y, x, y, -x * x, -x * y, 0.0, 1.0, y, x, -y, x, -x * y, -y * y};
  return cv::Matx<double, 2, 8>(values.data());
}

double medianShift(std::span<const Displacement> displacements, int axis) {
  std::vector<double> shifts(displacements.size());
  std::ranges::transform(displacements, shifts.begin(), [axis](const Displacement& one) { return one.shift[axis]; });
  const auto middle = shifts.begin() + std::ssize(shifts) / 2;
  std::ranges::nth_element(shifts, middle);
  return *middle;
}

}  // namespace

cv::Matx33d fitWarp(std::span<const Displacement> displacements, double tolerance, cv::Vec2d perspective) {
  // In units of one patch's say. They matter only when few patches are seen, or all in one corner.
  const Parameters stiffness(1e-4, 1e-4, 3e-3, 3e-3, 0.03, 0.03, 0.08, 0.08);
  constexpr double kFlatness = 0.02;
  if (displacements.empty()) return cv::Matx33d::eye();

  Parameters fit(medianShift(displacements, 0), medianShift(displacements, 1));
  // Outliers lose their say step by step, as the tolerance narrows.
  for (const double slack : {4.0, 2.0, 1.0, 1.0}) {
    auto normal = cv::Matx<double, 8, 8>::diag(stiffness + Parameters(0, 0, 0, 0, 0, 0, kFlatness, kFlatness));
    Parameters pull(0, 0, 0, 0, 0, 0, -kFlatness * perspective[0], -kFlatness * perspective[1]);
    for (const auto& [place, shift, firmness, weight] : displacements) {
      const auto jacobian = jacobianAt(place);
      const cv::Vec2d miss = shift - jacobian * fit;
      const double doubt = 1 + miss.dot(firmness * miss) / std::pow(slack * tolerance, 2);
      const auto weighted = jacobian.t() * (firmness * (weight / (doubt * doubt)));
      normal += weighted * jacobian;
      pull += weighted * shift;
    }
    fit = normal.solve(pull, cv::DECOMP_CHOLESKY);
  }
  return {
      1 + fit[2] + fit[4], fit[5] - fit[3], fit[0], fit[5] + fit[3], 1 + fit[2] - fit[4], fit[1], fit[6], fit[7], 1};
}

}  // namespace fragsight
