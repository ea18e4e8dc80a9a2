#pragma once

#include <cstdint>
#include <cstring>

#include "passes/common/host_and_device.hpp"

// On-line boosting's arithmetic, for the kernels and their fallback. They agree to the bit, so no library function is
// used.
namespace fragsight {

/// A bit for each sample of a batch.
using SampleSet = std::uint64_t;
constexpr int kMaxSamples = 64;
/// A block of threads has one for each.
constexpr int kMaxFeatures = 1024;

struct BoostingShape {
  int classifiers, selectors, features;
};

/// What one classifier is to learn from a batch. Neither set is empty.
struct TrainingExample {
  int classifier;
  float gain;  ///< The training example's weight against all earlier ones. With 1 they are forgotten.
  SampleSet positives, negatives;
};

struct Gaussian {
  float mean, variance;
};

/// One feature's response, for a classifier's own keypoint and for all others.
struct WeakClassifier {
  Gaussian positive, negative;
};

/// A weak classifier, ready to judge: the log of the likelihood ratio is a parabola in the response.
struct Parabola {
  float square, linear, constant;
};

/// A selector's choice.
struct Selection {
  int feature;
  float alpha;
  Parabola odds;
};

/// One object's classifiers. Those that have had no training example are all zeros.
struct BankView {
  WeakClassifier* weak;   ///< By classifier, then feature.
  float* errors;          ///< By classifier, then selector, then feature.
  Selection* selections;  ///< By classifier, then selector.
};

FRAGSIGHT_HOST_AND_DEVICE inline float clamped(float value, float low, float high) {
  const float raised = value < low ? low : value;
  return raised > high ? high : raised;
}

/// Of a set that is not empty.
inline int firstOf(SampleSet set) { return __builtin_ctzll(set); }

FRAGSIGHT_HOST_AND_DEVICE inline bool holds(SampleSet set, int sample) { return ((set >> sample) & 1) != 0; }

FRAGSIGHT_HOST_AND_DEVICE inline float countOf(SampleSet set) {
#ifdef __CUDA_ARCH__
  return static_cast<float>(__popcll(set));
#else
  return static_cast<float>(__builtin_popcountll(set));
#endif
}

/// Calls `work` with each sample of the set and its value, in order. The kernels have their own, for their `Values`.
template <typename Work>
void forEachIn(SampleSet set, const float* values, Work work) {
  for (; set != 0; set &= set - 1) work(firstOf(set), values[firstOf(set)]);
}

template <typename Values>
FRAGSIGHT_HOST_AND_DEVICE float sumOver(SampleSet set, Values values) {
  float sum = 0;
  forEachIn(set, values, [&](int /*sample*/, float value) { sum += value; });
  return sum;
}

/// Within 2e-5, for a positive value.
FRAGSIGHT_HOST_AND_DEVICE inline float logOf(float value) {
  std::int32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  const int exponent = (bits >> 23) - 127;
  bits = (bits & 0x7FFFFF) | 0x3F800000;
  std::memcpy(&value, &bits, sizeof bits);
  const float t = (value - 1) / (value + 1);
  const float s = t * t;
  constexpr float kLogOfTwo = 0.69314718F;  // NOLINT(modernize-use-std-numbers): the kernels are C++17.
  return kLogOfTwo * static_cast<float>(exponent) + 2 * t * (1 + s * (1.0F / 3 + s * (0.2F + s * (1.0F / 7))));
}

/// Added to every variance, so that a still scene does not teach that nothing ever changes.
constexpr float kMinVariance = 0.06F;

/// Moves a class's model towards those samples' responses.
template <typename Values>
FRAGSIGHT_HOST_AND_DEVICE Gaussian absorb(Gaussian model, SampleSet samples, Values responses, float gain) {
  const float mean = sumOver(samples, responses) / countOf(samples);
  if (gain == 1) model = {mean, 0};
  float squares = 0;
  forEachIn(samples, responses,
            [&](int /*sample*/, float response) { squares += (response - model.mean) * (response - model.mean); });
  const float variance = squares / countOf(samples) + kMinVariance;
  return {model.mean + gain * (mean - model.mean), model.variance + gain * (variance - model.variance)};
}

FRAGSIGHT_HOST_AND_DEVICE inline Parabola oddsOf(const WeakClassifier& weak) {
  const float own = 0.5F / weak.positive.variance;
  const float other = 0.5F / weak.negative.variance;
  const float ownPull = own * weak.positive.mean;
  const float otherPull = other * weak.negative.mean;
  return {other - own, 2 * (ownPull - otherPull),
          otherPull * weak.negative.mean - ownPull * weak.positive.mean + 0.5F * logOf(own / other)};
}

FRAGSIGHT_HOST_AND_DEVICE inline float logOdds(const Parabola& odds, float response) {
  return (odds.square * response + odds.linear) * response + odds.constant;
}

/// The paper's second stage, for one feature. Gives the samples that it then gets wrong.
template <typename Values>
FRAGSIGHT_HOST_AND_DEVICE SampleSet updateWeak(WeakClassifier& weak, const TrainingExample& example, Values responses) {
  weak = {absorb(weak.positive, example.positives, responses, example.gain),
          absorb(weak.negative, example.negatives, responses, example.gain)};
  const Parabola odds = oddsOf(weak);
  SampleSet accepted = 0;
  forEachIn(example.positives | example.negatives, responses, [&](int sample, float response) {
    accepted |= static_cast<SampleSet>(logOdds(odds, response) > 0) << sample;
  });
  return accepted ^ example.positives;
}

/// A sample's importance for the first selector. Each class has half of it.
FRAGSIGHT_HOST_AND_DEVICE inline float firstImportance(const TrainingExample& example, int sample) {
  return 0.5F / countOf(holds(example.positives, sample) ? example.positives : example.negatives);
}

/// A weak classifier's running error in one selector. It never decays to a denormal, which would be slow.
template <typename Values>
FRAGSIGHT_HOST_AND_DEVICE float updatedError(float error, float gain, SampleSet mistakes, Values importances) {
  const float latest = sumOver(mistakes, importances) + 1e-6F;
  return gain == 1 ? latest : error + gain * (latest - error);
}

/// The odds that a chosen weak classifier is right. The bounds keep one lucky feature from deciding alone.
FRAGSIGHT_HOST_AND_DEVICE inline float reliability(float error) { return 1 / clamped(error, 0.2F, 0.49F) - 1; }

FRAGSIGHT_HOST_AND_DEVICE inline Selection selectionOf(int feature, const WeakClassifier& weak, float error) {
  return {feature, 0.5F * logOf(reliability(error)), oddsOf(weak)};
}

/// A sample's importance for the next selector: raised if this one's choice got it wrong, and each class kept at half.
template <typename Values>
FRAGSIGHT_HOST_AND_DEVICE float nextImportance(const TrainingExample& example, int sample, SampleSet mistakes,
                                               float error, Values importances) {
  const SampleSet kind = holds(example.positives, sample) ? example.positives : example.negatives;
  const float boost = reliability(error);
  const float total = 1 + 2 * (boost - 1) * sumOver(mistakes & kind, importances);
  return clamped(importances[sample] * (holds(mistakes, sample) ? boost : 1) / total, 1e-6F, 1);
}

/// A weak classifier's verdict from 0 to 1. Near even odds it is graded, which tells close calls apart.
FRAGSIGHT_HOST_AND_DEVICE inline float verdict(const Selection& selection, float response) {
  return clamped(0.25F * logOdds(selection.odds, response) + 0.75F, 0, 1);
}

/// The paper's Equation 1 as a byte, from the sums of alpha times verdict and of alpha.
FRAGSIGHT_HOST_AND_DEVICE inline std::uint8_t scoreOf(float votes, float alphas) {
  return static_cast<std::uint8_t>(votes * (255 / (alphas + 1e-6F)));
}

}  // namespace fragsight
