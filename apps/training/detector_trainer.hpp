#pragma once

#include <functional>
#include <string>
#include <vector>

#include <fragsight/context.hpp>
#include <fragsight/hog_model.hpp>

namespace fragsight::training {

/// The shipped models' geometries, boxes, thresholds and scale steps, without weights.
HogModel defaultDesign();
HogModel paperDesign();

/// Pictures that are read when needed, since all of them may not fit in memory.
struct Pictures {
  int count = 0;
  std::function<cv::Mat(int)> read;  ///< Gives BGR.
};

struct TrainerOptions {
  Executor executor = Executor::Auto;
  unsigned seed = 1;
  int rounds = 4;      ///< Of hard-negative mining.
  int jitters = 8;     ///< Of each positive, beside itself and its mirror image.
  double cost = 0.02;  ///< The SVM's C for a negative window. One positive's copies share six times as much.
  std::function<void(const std::string&)> report = [](const std::string&) {};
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
