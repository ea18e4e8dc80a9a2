#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

namespace fragsight::training {

struct LinearClassifier {
  std::vector<float> weights;
  float bias = 0;
};

/// What a margin violation costs, for one sample of each class.
struct SvmCosts {
  double positive;
  double negative;
};

/// A hinge-loss SVM from LIBLINEAR, over samples in rows. Reseeds `std::rand`, which LIBLINEAR shuffles with.
LinearClassifier fitSvm(const cv::Mat_<float>& positives, const cv::Mat_<float>& negatives, SvmCosts costs,
                        unsigned seed);

}  // namespace fragsight::training
