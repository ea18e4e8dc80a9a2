#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "engine/pass.hpp"

namespace fragsight {

/// `Fft` as a pass for each stage of a Stockham transform: first along the rows, and then along the columns.
class FftPasses {
 public:
  enum class Operation { Forward, Inverse, InverseOfProduct };

  explicit FftPasses(engine::Workspace& workspace);

  /// `inputs` has "source", or what shaders/fft/product.glsl reads.
  void run(Operation operation, cv::Size plane, engine::Arguments inputs, engine::Texture& target);

 private:
  struct Axis {
    std::vector<int> radices;
    engine::Texture steps;  ///< As shaders/fft/steps.glsl reads it.
  };

  const Axis& axisOf(int length, bool last);
  void runIn(const cv::Rect& region, Operation operation, cv::Size plane, engine::Arguments inputs,
             engine::Texture& target);
  engine::Pass& stagePass(Operation operation, bool alongColumns, int stage);
  engine::Pass& lastPass(int radix);

  engine::Workspace* workspace_;
  std::map<std::pair<int, bool>, Axis> axes_;
  engine::Pass first_;
  engine::Pass multiply_;
  engine::Pass turn_;
  engine::Pass middle_;
  std::map<int, engine::Pass> lasts_;  ///< By radix.
  /// By axis, radix and the stage's parity, since a texture cannot change its number of layers.
  std::map<std::tuple<bool, int, int>, engine::Texture> scratch_;
};

/// The macros that shaders/fft/butterflies.glsl and product.glsl expect.
engine::Defines butterflyDefines(const engine::Workspace& workspace);

/// The root of unity of that order, to that power.
cv::Vec2f rootOfUnity(int power, int order);

}  // namespace fragsight
