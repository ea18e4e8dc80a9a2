#include "passes/tracker/warp_fit.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "passes/common/wide.hpp"

namespace fragsight {
namespace {

/// Shift, zoom, turn, two shears, and two of perspective.
using Parameters = cv::Vec<float, 8>;

/// What the parameters say of a displacement, with its firmness folded in so that both rows count alike.
struct Equations {
  explicit Equations(const Displacement& displacement) : weight(displacement.weight) {
    const float x = displacement.place[0];
    const float y = displacement.place[1];
    const Parameters across(1, 0, x, -y, x, y, -x * x, -x * y);
    const Parameters down(0, 1, y, x, -y, x, -x * y, -y * y);
    // Cholesky's factor.
    const float first = std::sqrt(displacement.firmness(0, 0) + 1e-6F);
    const float mixed = displacement.firmness(0, 1) / first;
    const float second = std::sqrt(std::max(displacement.firmness(1, 1) - mixed * mixed, 0.F));
    rows = {across * first + down * mixed, down * second};
    values = {displacement.shift.dot({first, mixed}), displacement.shift[1] * second};
  }

  std::array<Parameters, 2> rows;
  cv::Vec2f values;
  float weight;
};

/// Adds to the normal equations, each with less weight the more that `fit` misses it.
FRAGSIGHT_WIDE void addUp(std::span<const Equations> all, const Parameters& fit, float tolerance,
                          cv::Matx<float, 8, 8>& normal, Parameters& pull) {
  using Row = float __attribute__((vector_size(sizeof(Parameters))));
  Row sums[9]{};  // NOLINT(modernize-avoid-c-arrays): a template would drop the type's attribute.
  for (const auto& [rows, values, weight] : all) {
    const cv::Vec2f miss = (values - cv::Vec2f(rows[0].dot(fit), rows[1].dot(fit))) / tolerance;
    const float doubt = 1 + miss.dot(miss);
    Row first;
    Row second;
    std::memcpy(&first, rows[0].val, sizeof first);
    std::memcpy(&second, rows[1].val, sizeof second);
    first *= weight / (doubt * doubt);
    second *= weight / (doubt * doubt);
    for (int i = 0; i < 8; ++i) sums[i] += first * rows[0][i] + second * rows[1][i];
    sums[8] += first * values[0] + second * values[1];
  }
  for (int j = 0; j < 8; ++j) {
    for (int i = 0; i < 8; ++i) normal(i, j) += sums[i][j];
    pull[j] += sums[8][j];
  }
}

float medianShift(std::span<const Displacement> displacements, int axis) {
  std::vector<float> shifts(displacements.size());
  std::ranges::transform(displacements, shifts.begin(), [axis](const Displacement& one) { return one.shift[axis]; });
  const auto middle = shifts.begin() + std::ssize(shifts) / 2;
  std::ranges::nth_element(shifts, middle);
  return *middle;
}

}  // namespace

cv::Matx33d fitWarp(std::span<const Displacement> displacements, float tolerance, cv::Vec2f perspective) {
  // In units of one patch's say. They matter only when few patches are seen, or all in one corner.
  const Parameters stiffness(1e-4F, 1e-4F, 3e-3F, 3e-3F, 0.03F, 0.03F, 0.08F, 0.08F);
  constexpr float kFlatness = 0.02F;
  if (displacements.empty()) return cv::Matx33d::eye();

  const std::vector<Equations> all(displacements.begin(), displacements.end());
  Parameters fit(medianShift(displacements, 0), medianShift(displacements, 1));
  // Outliers lose their say step by step, as the tolerance narrows.
  for (const float slack : {4.F, 2.F, 1.F, 1.F}) {
    auto normal = cv::Matx<float, 8, 8>::diag(stiffness + Parameters(0, 0, 0, 0, 0, 0, kFlatness, kFlatness));
    Parameters pull(0, 0, 0, 0, 0, 0, -kFlatness * perspective[0], -kFlatness * perspective[1]);
    addUp(all, fit, slack * tolerance, normal, pull);
    if (!cv::Cholesky(normal.val, sizeof(Parameters), 8, pull.val, sizeof(float), 1)) break;
    fit = pull;
  }
  const auto [x, y, zoom, turn, stretch, shear, tiltX, tiltY] = fit.val;
  return {1 + zoom + stretch, shear - turn, x, shear + turn, 1 + zoom - stretch, y, tiltX, tiltY, 1};
}

}  // namespace fragsight
