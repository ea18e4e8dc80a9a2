#pragma once

#include <array>
#include <opencv2/core.hpp>
#include <optional>

#include "passes/tracker/correlation.hpp"

namespace fragsight {

/// A small square of an object's first view, which can be looked for whatever the brightness and contrast.
class ViewPatch {
 public:
  static constexpr int kSide = kPatchSide;

  struct Sighting {
    cv::Point2f shift;
    float correlation;
  };

  /// Nothing if it is too plain. The view has a pixel to spare around it.
  static std::optional<ViewPatch> cut(const cv::Mat_<float>& view, cv::Point corner);

  /// The best fit within about `reach` pixels of the patch's own place. The view has `reach + 3` to spare around it.
  [[nodiscard]] Sighting find(const cv::Mat_<float>& view, int reach) const;

  [[nodiscard]] cv::Point2f centre() const { return cv::Point2f(corner_) + cv::Point2f(kSide - 1, kSide - 1) / 2; }
  /// How well it fixes a shift in each direction, with a trace of 1: an edge says nothing along itself.
  [[nodiscard]] cv::Matx22f firmness() const { return structure_ * (1 / (structure_(0, 0) + structure_(1, 1))); }

 private:
  using Pixels = std::array<float, static_cast<std::size_t>(kSide) * kSide>;

  [[nodiscard]] float correlationAt(const cv::Mat_<float>& view, cv::Point shift) const;
  [[nodiscard]] cv::Point search(const cv::Mat_<float>& view, int reach) const;

  cv::Point corner_;
  Pixels pattern_{};  ///< With a mean of 0 and a norm of 1.
  Pixels across_{};   ///< Its derivatives, less what brightness and contrast could explain.
  Pixels down_{};
  cv::Matx22f structure_;
};

}  // namespace fragsight
