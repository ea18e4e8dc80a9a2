#include "toolkit/training/linear_svm.hpp"

#include <linear.h>

#include <cstdlib>
#include <memory>
#include <mutex>
#include <opencv2/core.hpp>

#include "engine/fail.hpp"

namespace fragsight::training {
namespace {

/// Halfway between the classes' means. LIBLINEAR penalises the bias like a weight, which is harmless only around here.
cv::Mat_<double> midpoint(const cv::Mat_<float>& positives, const cv::Mat_<float>& negatives) {
  cv::Mat positiveMean;
  cv::Mat negativeMean;
  cv::reduce(positives, positiveMean, 0, cv::REDUCE_AVG, CV_64F);
  cv::reduce(negatives, negativeMean, 0, cv::REDUCE_AVG, CV_64F);
  return (positiveMean + negativeMean) / 2;
}

auto solve(const problem& data, parameter settings, unsigned seed) {
#if LIBLINEAR_VERSION >= 240
  settings.regularize_bias = 1;
#endif
  if (const char* complaint = check_parameter(&data, &settings)) fail(ErrorKind::Argument, "LIBLINEAR: {}", complaint);
  // LIBLINEAR draws from rand(), which all threads share.
  static std::mutex oneAtATime;
  const std::scoped_lock lock(oneAtATime);
  set_print_string_function([](const char* /*progress*/) {});
  std::srand(seed);
  const auto destroy = [](model* fitted) { free_and_destroy_model(&fitted); };
  return std::unique_ptr<model, decltype(destroy)>(train(&data, &settings), destroy);
}

}  // namespace

LinearClassifier fitSvm(const cv::Mat_<float>& positives, const cv::Mat_<float>& negatives, SvmCosts costs,
                        unsigned seed) {
  const int length = positives.cols;
  const cv::Mat_<double> centre = midpoint(positives, negatives);
  std::vector<feature_node> nodes;
  nodes.reserve(static_cast<std::size_t>(positives.rows + negatives.rows) * (length + 2));
  std::vector<feature_node*> rows;
  std::vector<double> labels;
  for (const auto& [samples, label] : {std::pair(positives, 1), std::pair(negatives, -1)}) {
    for (int row = 0; row < samples.rows; ++row) {
      rows.push_back(nodes.data() + nodes.size());
      labels.push_back(label);
      for (int i = 0; i < length; ++i) nodes.push_back({i + 1, samples(row, i) - centre(i)});
      nodes.push_back({length + 1, 1});
      nodes.push_back({-1, 0});
    }
  }
  const problem data{
      .l = static_cast<int>(rows.size()), .n = length + 1, .y = labels.data(), .x = rows.data(), .bias = 1};

  int positiveLabel = 1;
  double positiveWeight = costs.positive / costs.negative;
  parameter settings{};
  settings.solver_type = L2R_L1LOSS_SVC_DUAL;
  settings.eps = 0.1;
  settings.C = costs.negative;
  settings.nr_weight = 1;
  settings.weight_label = &positiveLabel;
  settings.weight = &positiveWeight;
  const auto fitted = solve(data, settings, seed);

  // The first label seen, the positive one, is the one that the weights favour.
  LinearClassifier classifier;
  double bias = fitted->w[length];
  for (int i = 0; i < length; ++i) {
    classifier.weights.push_back(static_cast<float>(fitted->w[i]));
    bias -= fitted->w[i] * centre(i);
  }
  classifier.bias = static_cast<float>(bias);
  return classifier;
}

std::vector<LinearClassifier> fitOneAgainstRest(std::span<const LabelledVector> samples, int classes, int length,
                                                double cost, unsigned seed) {
  std::vector<std::vector<feature_node>> nodes;
  std::vector<feature_node*> rows;
  std::vector<double> labels;
  for (const auto& [entries, label] : samples) {
    std::vector<feature_node>& row = nodes.emplace_back();
    row.reserve(entries.size() + 2);
    for (const auto& [index, value] : entries) row.push_back({index + 1, value});
    row.insert(row.end(), {{length + 1, 1}, {-1, 0}});
    rows.push_back(row.data());
    labels.push_back(label);
  }
  parameter settings{};
  settings.solver_type = L2R_L2LOSS_SVC_DUAL;
  settings.eps = 0.05;
  settings.C = cost;
  const auto fitted =
      solve({.l = static_cast<int>(rows.size()), .n = length + 1, .y = labels.data(), .x = rows.data(), .bias = 1},
            settings, seed);

  // LIBLINEAR numbers the classes as it meets them.
  std::vector<LinearClassifier> classifiers(classes);
  for (int met = 0; met < classes; ++met) {
    LinearClassifier& classifier = classifiers[fitted->label[met]];
    for (int i = 1; i <= length; ++i)
      classifier.weights.push_back(static_cast<float>(get_decfun_coef(fitted.get(), i, met)));
    classifier.bias = static_cast<float>(get_decfun_bias(fitted.get(), met));
  }
  return classifiers;
}

}  // namespace fragsight::training
