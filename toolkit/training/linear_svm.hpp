#pragma once

#include <opencv2/core/mat.hpp>
#include <span>
#include <utility>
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

struct LabelledVector {
  std::span<const std::pair<int, float>> entries;  ///< Indices from 0 and their values, in order.
  int label;
};

/// A multi-class SVM from LIBLINEAR, with a squared hinge. Every class must occur. Reseeds `std::rand` too.
std::vector<LinearClassifier> fitOneAgainstRest(std::span<const LabelledVector> samples, int classes, int length,
                                                double cost, unsigned seed);

}  // namespace fragsight::training
