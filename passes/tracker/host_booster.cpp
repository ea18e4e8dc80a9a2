#include <algorithm>
#include <array>

#include "engine/arithmetic.hpp"
#include "engine/transfer.hpp"
#include "passes/common/host_timer.hpp"
#include "passes/common/parallel.hpp"
#include "passes/tracker/booster.hpp"

namespace fragsight {
namespace {

class HostBooster : public Booster {
 public:
  HostBooster(engine::Device& device, BoostingShape shape, std::vector<HaarFeature> features, bool timed)
      : shape_(shape), features_(std::move(features)), readback_(device), timer_(timed) {}

  std::unique_ptr<Bank> makeBank() override { return std::make_unique<HostBank>(*this); }

  void open(const engine::Texture& integral, std::span<const Sample> keypoints) override {
    timer_.collect();
    timer_.time("describe", [&] {
      readback_.start(integral.view());
      const cv::Mat sums = readback_.finish();
      image_ = {sums.ptr<std::uint32_t>(), sums.cols - 1, sums.rows - 1};
      describe(keypoints, ofKeypoints_);
    });
  }

  void close() override {}
  std::vector<PassTime> finish() override { return timer_.collect(); }

 private:
  /// A row for each feature.
  struct Responses {
    std::vector<float> values;
    std::size_t samples = 0;
    [[nodiscard]] const float* of(int feature) const { return &values[feature * samples]; }
  };

  class HostBank : public Bank {
   public:
    explicit HostBank(HostBooster& booster)
        : booster_(&booster),
          selectors_(booster.shape_.selectors),
          features_(booster.shape_.features),
          weak_(booster.shape_.classifiers * features_),
          errors_(weak_.size() * selectors_),
          selections_(booster.shape_.classifiers * selectors_) {}

    void vote() override {
      const int classifiers = booster_->shape_.classifiers;
      scores_.resize(classifiers * booster_->ofKeypoints_.samples);
      booster_->timer_.time("vote", [&] { inParallel(classifiers, [&](int classifier) { voteBy(classifier); }); });
    }

    cv::Mat scores() override {
      return {booster_->shape_.classifiers, static_cast<int>(booster_->ofKeypoints_.samples), CV_8U, scores_.data()};
    }

    void learn(const TrainingBatch& batch) override {
      booster_->timer_.time("learn", [&] {
        booster_->describe(batch.samples, booster_->ofBatch_);
        inParallel(batch.examples.size(), [&](int i) { take(batch.examples[i], booster_->ofBatch_); });
      });
    }

   private:
    void voteBy(int classifier) {
      const Responses& responses = booster_->ofKeypoints_;
      std::vector<float> votes(responses.samples);
      float alphas = 0;
      for (const Selection selection : std::span(selections_).subspan(classifier * selectors_, selectors_)) {
        const float* row = responses.of(selection.feature);
        for (std::size_t i = 0; i < votes.size(); ++i) votes[i] += selection.alpha * verdict(selection, row[i]);
        alphas += selection.alpha;
      }
      std::ranges::transform(votes, &scores_[classifier * votes.size()],
                             [alphas](float sum) { return scoreOf(sum, alphas); });
    }

    void take(const TrainingExample& example, const Responses& responses) {
      WeakClassifier* weak = &weak_[example.classifier * features_];
      std::vector<SampleSet> mistakes(features_);
      for (int i = 0; i < std::ssize(mistakes); ++i) mistakes[i] = updateWeak(weak[i], example, responses.of(i));

      const int samples = static_cast<int>(responses.samples);
      std::array<float, kMaxSamples> importances{};
      for (int i = 0; i < samples; ++i) importances[i] = firstImportance(example, i);
      std::vector<char> taken(features_);
      for (std::size_t selector = example.classifier * selectors_, end = selector + selectors_; selector < end;
           ++selector) {
        float* errors = &errors_[selector * features_];
        int best = -1;
        for (int i = 0; i < std::ssize(mistakes); ++i) {
          errors[i] = updatedError(errors[i], example.gain, mistakes[i], importances.data());
          if (taken[i] == 0 && (best < 0 || errors[i] < errors[best])) best = i;
        }
        taken[best] = 1;
        selections_[selector] = selectionOf(best, weak[best], errors[best]);
        const auto last = importances;
        for (int i = 0; i < samples; ++i)
          importances[i] = nextImportance(example, i, mistakes[best], errors[best], last.data());
      }
    }

    HostBooster* booster_;
    std::size_t selectors_;
    std::size_t features_;
    std::vector<WeakClassifier> weak_;
    std::vector<float> errors_;
    std::vector<Selection> selections_;
    std::vector<std::uint8_t> scores_;
  };

  void describe(std::span<const Sample> samples, Responses& responses) const {
    responses.samples = samples.size();
    responses.values.resize(samples.size() * features_.size());
    // A cache line's worth of samples at a time, since each feature's row gets that much of them.
    constexpr int kRun = 16;
    const int count = static_cast<int>(samples.size());
    inParallel(divideUp(count, kRun), [&](int run) {
      const std::span<const Sample> own =
          samples.subspan(std::size_t{kRun} * run).first(std::min(kRun, count - kRun * run));
      std::vector<std::array<int, kRun>> raw(features_.size());
      std::array<float, kRun> gains{};
      for (std::size_t sample = 0; sample < own.size(); ++sample) {
        int magnitudes = 0;
        for (int i = 0; i < shape_.features; ++i) {
          raw[i][sample] = responseOf(image_, place(image_, features_[i], own[sample]));
          magnitudes += std::abs(raw[i][sample]);
        }
        gains[sample] = contrastGain(magnitudes, shape_.features);
      }
      for (int i = 0; i < shape_.features; ++i) {
        float* row = &responses.values[i * samples.size() + std::size_t{kRun} * run];
        for (std::size_t sample = 0; sample < own.size(); ++sample)
          row[sample] = static_cast<float>(raw[i][sample]) * gains[sample];
      }
    });
  }

  BoostingShape shape_;
  std::vector<HaarFeature> features_;
  engine::Readback readback_;
  HostTimer timer_;
  IntegralView image_{};
  Responses ofKeypoints_;
  Responses ofBatch_;
};

}  // namespace

std::unique_ptr<Booster> makeHostBooster(engine::Device& device, BoostingShape shape, std::vector<HaarFeature> features,
                                         bool timed) {
  return std::make_unique<HostBooster>(device, shape, std::move(features), timed);
}

}  // namespace fragsight
