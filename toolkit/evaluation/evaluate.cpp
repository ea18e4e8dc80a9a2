#include <algorithm>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/evaluation/class_names.hpp"
#include "toolkit/evaluation/coco_scores.hpp"
#include "toolkit/evaluation/matching.hpp"
#include "toolkit/labels/pairing.hpp"
#include "toolkit/labels/reporting.hpp"
#include "toolkit/labels/splits.hpp"

namespace fragsight::evaluation {
namespace {

using labels::ImageLabels;
using labels::Label;
using labels::listSome;

/// Nothing if some object's place is unknown, since finding it would count as a mistake.
std::optional<DetectionTrial> trialOf(const ImageLabels& image, const ImageDetections& result,
                                      const EvaluationOptions& options) {
  if (result.size.empty() && image.fractions)
    fail(ErrorKind::File, "the result for {} needs a width and height, since its boxes are fractions", result.source);
  const std::vector<Label> placed = result.size.empty() ? image.labels : labels::placeOn(image, result.size);
  bool whole = true;
  for (const Label& label : placed) {
    if (!label.problem.empty()) {
      options.report(fmt::format("{}: {}; {} is left out", label.origin, label.problem, result.source));
      whole = false;
    } else if (label.role == BoxRole::Object && !result.size.empty()) {
      const std::string flaw = labels::flawOf(label.box, result.size);
      if (!flaw.empty()) options.report(fmt::format("{}: {}, and counts as missed", label.origin, flaw));
    }
  }
  if (!whole) return std::nullopt;
  return DetectionTrial{{placed.begin(), placed.end()}, result.detections};
}

/// Returns the objects that count as missed.
std::vector<LabelledBox> reportUnseen(std::span<const ImageLabels* const> images, const EvaluationOptions& options) {
  if (images.empty()) return {};
  std::vector<std::string> names;
  std::vector<LabelledBox> objects;
  for (const ImageLabels* image : images) {
    names.push_back(image->name);
    std::ranges::copy_if(image->labels, std::back_inserter(objects),
                         [](const Label& label) { return label.role == BoxRole::Object && label.problem.empty(); });
  }
  const std::string fate =
      options.subset ? "left out"
                     : fmt::format("{} counted as missed, unless you add --subset", counted(objects.size(), "box"));
  options.report(
      fmt::format("no result for {} ({}): {}", counted(names.size(), "labelled image"), listSome(names), fate));
  if (options.subset) objects.clear();
  return objects;
}

void adviseOnThreshold(const DetectionCurve& curve, const Reporter& report) {
  const auto suggestion = curve.suggestThreshold();
  if (!suggestion) return;
  const CurvePoint& last = curve.points().back();
  if (suggestion->point.score == last.score && last.truePositives < curve.objects())
    report("the lowest score in the results is the best threshold; detect with a lower --threshold to see more");
}

Evaluation score(const labels::Truth& truth, std::span<const ImageDetections> results,
                 const EvaluationOptions& options) {
  int failed = 0;
  std::vector<const ImageDetections*> sound;
  std::vector<labels::ImageFile> files;
  for (const ImageDetections& result : results) {
    if (result.error.empty()) {
      sound.push_back(&result);
      files.push_back({result.source, result.frame});
    } else {
      options.report(fmt::format("{} has an error for a result: {}", result.source, result.error));
      ++failed;
    }
  }
  labels::Pairing pairing = labels::pairImages(truth.images, files);
  labels::keepScoredSplits(truth, pairing);
  for (const std::string& note : pairing.notes) options.report(note);
  std::vector<DetectionTrial> trials;
  std::vector<std::string> unlisted;
  const bool background = options.unlisted == UnlistedImages::Background;
  for (std::size_t i = 0; i < sound.size(); ++i) {
    if (pairing.labelsOf[i] == nullptr) {
      unlisted.push_back(sound[i]->source);
      if (background) trials.push_back({{}, sound[i]->detections});
    } else if (auto trial = trialOf(*pairing.labelsOf[i], *sound[i], options)) {
      trials.push_back(std::move(*trial));
    } else {
      ++failed;
    }
  }
  if (unlisted.size() == sound.size() && !pairing.unpaired.empty()) {
    fail(ErrorKind::File, "no result is for a labelled image: the boxes are for such as {}, and the results for {}",
         pairing.unpaired.front()->name, results.front().source);
  }
  if (!unlisted.empty()) {
    options.report(fmt::format("no labels for {} ({}): {}", counted(unlisted.size(), "result"), listSome(unlisted),
                               background ? "taken to show no object, unless you add --unlisted skip" : "left out"));
  }
  const std::vector<LabelledBox> missed = reportUnseen(pairing.unpaired, options);
  DetectionCurve curve(trials, options.rule, static_cast<int>(missed.size()));
  if (trials.empty() || curve.objects() == 0) {
    const bool boxed = std::ranges::any_of(trials, [](const DetectionTrial& trial) { return !trial.truth.empty(); });
    fail(ErrorKind::File, "the images scored have no box to be found{}",
         boxed ? "; each is marked iscrowd, ignore or difficult" : "");
  }
  adviseOnThreshold(curve, options.report);
  std::map<std::string, CocoScores> classes = cocoScoresOf(trials, options.rule, missed);
  const CocoScores mean = meanOf(classes);
  classes.erase("");
  return {std::move(curve),  static_cast<int>(pairing.unpaired.size()), static_cast<int>(unlisted.size()), failed, mean,
          std::move(classes)};
}

}  // namespace
}  // namespace fragsight::evaluation

namespace fragsight {

Evaluation evaluate(const GroundTruth& truth, std::span<const ImageDetections> results,
                    const EvaluationOptions& options) {
  evaluation::checkRule(options.rule);
  if (results.empty()) fail(ErrorKind::Argument, "there are no results to score");
  const EvaluationOptions whole = labels::withCallbacks(options);
  if (!options.rule.byClass) return evaluation::score(parsedLabelsOf(truth), results, whole);
  labels::Truth labels = parsedLabelsOf(truth);
  std::vector matched(results.begin(), results.end());
  evaluation::matchClasses(labels, matched, whole.report);
  return evaluation::score(labels, matched, whole);
}

}  // namespace fragsight
