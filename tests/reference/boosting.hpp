#pragma once

#include <numeric>

#include "passes/tracker/haar.hpp"
#include "tests/reference/keypoints.hpp"

// One strong classifier, as docs/internals/trackers.md describes it, in double precision.
namespace fragsight::reference {

using Responses = std::vector<double>;

inline Responses describe(const cv::Mat_<uchar>& image, const std::vector<HaarFeature>& features,
                          const Sample& sample) {
  const cv::Matx22d turn(sample.cos, -sample.sin, sample.sin, sample.cos);
  Responses responses;
  double magnitude = 0;
  for (const HaarFeature& feature : features) {
    const int reach = std::max(1, cvFloor(feature.reach * sample.scale + 0.5));
    const cv::Vec2d place = cv::Vec2d(sample.x, sample.y) + turn * cv::Vec2d(feature.x, feature.y) * sample.scale;
    const double difference = haar(image, place, reach).dot(turn * cv::Vec2d(feature.cos, feature.sin));
    responses.push_back(std::trunc(64 * difference / (2 * reach * reach)));
    magnitude += std::abs(responses.back()) / static_cast<double>(features.size());
  }
  for (double& response : responses) response /= magnitude + 1;
  return responses;
}

class StrongClassifier {
 public:
  StrongClassifier(int selectors, int features) : errors_(selectors, std::vector<double>(features)) {
    for (auto& models : models_) models.resize(features);
  }

  /// The negatives, and then the positives.
  void learn(const std::array<std::vector<Responses>, 2>& samples, double gain) {
    std::array<std::vector<double>, 2> importances;
    for (const int kind : {0, 1}) {
      importances[kind].assign(samples[kind].size(), 0.5 / static_cast<double>(samples[kind].size()));
      for (int feature = 0; Model & model : models_[kind]) model.absorb(samples[kind], feature++, gain);
    }
    chosen_.clear();
    for (std::vector<double>& errors : errors_) {
      const int best = select(errors, samples, importances, gain);
      const double error = std::clamp(errors[best], 0.2, 0.49);
      chosen_.emplace_back(best, std::log((1 - error) / error) / 2);
      for (const int kind : {0, 1}) {
        for (std::size_t i = 0; i < samples[kind].size(); ++i)
          importances[kind][i] *= errs(best, samples[kind][i], kind) ? (1 - error) / error : 1;
        const double total = std::accumulate(importances[kind].begin(), importances[kind].end(), 0.0);
        for (double& importance : importances[kind]) importance /= 2 * total;
      }
    }
  }

  /// From 0 to 255.
  [[nodiscard]] double score(const Responses& responses) const {
    double votes = 0;
    double alphas = 0;
    for (const auto& [feature, alpha] : chosen_) {
      votes += alpha * std::clamp(0.75 + logOdds(feature, responses) / 4, 0.0, 1.0);
      alphas += alpha;
    }
    return 255 * votes / alphas;
  }

 private:
  struct Model {
    double mean = 0;
    double variance = 0;

    void absorb(const std::vector<Responses>& samples, int feature, double gain) {
      const auto count = static_cast<double>(samples.size());
      double average = 0;
      for (const Responses& sample : samples) average += sample[feature] / count;
      double spread = 0.06;
      for (const Responses& sample : samples)
        spread += std::pow(sample[feature] - (gain == 1 ? average : mean), 2) / count;
      mean = std::lerp(mean, average, gain);
      variance = std::lerp(variance, spread, gain);
    }
    [[nodiscard]] double logDensity(double value) const {
      return -std::pow(value - mean, 2) / (2 * variance) - std::log(2 * CV_PI * variance) / 2;
    }
  };

  [[nodiscard]] double logOdds(int feature, const Responses& responses) const {
    return models_[1][feature].logDensity(responses[feature]) - models_[0][feature].logDensity(responses[feature]);
  }
  [[nodiscard]] bool errs(int feature, const Responses& responses, int kind) const {
    return (logOdds(feature, responses) > 0) != (kind == 1);
  }

  int select(std::vector<double>& errors, const std::array<std::vector<Responses>, 2>& samples,
             const std::array<std::vector<double>, 2>& importances, double gain) const {
    int best = -1;
    for (int feature = 0; feature < std::ssize(errors); ++feature) {
      double error = 0;
      for (const int kind : {0, 1}) {
        for (std::size_t i = 0; i < samples[kind].size(); ++i)
          error += errs(feature, samples[kind][i], kind) ? importances[kind][i] : 0;
      }
      errors[feature] = std::lerp(errors[feature], error, gain);
      const bool taken = std::ranges::count(chosen_, feature, &std::pair<int, double>::first) > 0;
      if (!taken && (best < 0 || errors[feature] < errors[best] - 1e-12)) best = feature;
    }
    return best;
  }

  std::array<std::vector<Model>, 2> models_;
  std::vector<std::vector<double>> errors_;
  std::vector<std::pair<int, double>> chosen_;
};

}  // namespace fragsight::reference
