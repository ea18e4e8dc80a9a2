#pragma once

#include <functional>
#include <string>
#include <vector>

#include <fragsight/context.hpp>
#include <fragsight/hog_model.hpp>

#include "apps/training/linear_svm.hpp"

namespace fragsight::training {

/// The shipped models' geometries, boxes, thresholds and scale steps, without weights.
HogModel defaultDesign();
HogModel paperDesign();
/// With weights of zero, so that it can be scanned with. Throws if no detector could run with it.
HogModel untrained(HogModel design);

/// Pictures that are read when needed, since all of them may not fit in memory.
struct Pictures {
  int count = 0;
  std::function<cv::Mat(int)> read;  ///< Gives BGR.
};

/// Called between steps, on the trainer's own thread. What it throws ends the work.
using Checkpoint = std::function<void()>;

struct TrainerOptions {
  Executor executor = Executor::Auto;
  unsigned seed = 1;
  int rounds = 4;      ///< Of hard-negative mining.
  int jitters = 8;     ///< Of each positive, beside itself and its mirror image.
  bool mirror = true;  ///< Whether an object's mirror image is such an object too.
  double cost = 0.02;  ///< The SVM's C for a negative window. One positive's copies share six times as much.
  std::function<void(const std::string&)> report = [](const std::string&) {};
  Checkpoint checkpoint = [] {};

  /// Throws, naming the range, if one is outside it.
  void check() const;
  [[nodiscard]] SvmCosts costs() const { return {.positive = 6 * cost / (2 + jitters), .negative = cost}; }
};

/// The same data, options and device give the same model.
class DetectorTrainer {
 public:
  DetectorTrainer(Context context, HogModel design, TrainerOptions options);

  /// Each positive has one object in its middle, at the size that the design's `object` gives. Negatives have none.
  [[nodiscard]] HogModel train(const Pictures& positives, const Pictures& negatives) const;

 private:
  Context context_;
  HogModel design_;
  TrainerOptions options_;
};

}  // namespace fragsight::training
