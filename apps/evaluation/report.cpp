#include "apps/evaluation/report.hpp"

#include <algorithm>
#include <cmath>

#include "engine/fail.hpp"

namespace fragsight::evaluation {
namespace {

using labels::counted;
using labels::ImageLabels;
using labels::Label;
using labels::listSome;

/// Results give scores to four decimals, so the true score may be this much lower.
constexpr double kScoreStep = 1e-4;

/// Nothing if some object's place is unknown, since finding it would count as a mistake.
std::optional<Trial> trialOf(const ImageLabels& image, const Result& result, const ScoringOptions& options) {
  if (result.size.empty() && image.fractions)
    fail(ErrorKind::File, "the result for {} needs a width and height, since its boxes are fractions", result.source);
  Trial trial{result.size.empty() ? image.labels : labels::placeOn(image, result.size), result.found};
  bool whole = true;
  for (const Label& label : trial.truth) {
    if (!label.problem.empty()) {
      options.report(fmt::format("{}: {}; {} is left out", label.origin, label.problem, result.source));
      whole = false;
    } else if (label.role == labels::Role::Object && !result.size.empty()) {
      const std::string flaw = labels::flawOf(label.box, result.size);
      if (!flaw.empty()) options.report(fmt::format("{}: {}, and counts as missed", label.origin, flaw));
    }
  }
  return whole ? std::optional(std::move(trial)) : std::nullopt;
}

/// Returns how many objects count as missed.
int reportUnseen(std::span<const ImageLabels* const> images, const ScoringOptions& options) {
  if (images.empty()) return 0;
  std::vector<std::string> names;
  std::size_t objects = 0;
  for (const ImageLabels* image : images) {
    names.push_back(image->name);
    objects += std::ranges::count_if(
        image->labels, [](const Label& label) { return label.role == labels::Role::Object && label.problem.empty(); });
  }
  const std::string fate = options.subset
                               ? "left out"
                               : fmt::format("{} counted as missed, unless you add --subset", counted(objects, "box"));
  options.report(
      fmt::format("no result for {} ({}): {}", counted(names.size(), "labelled image"), listSome(names), fate));
  return options.subset ? 0 : static_cast<int>(objects);
}

std::optional<Suggestion> suggestFor(const Curve& curve, const ScoringOptions& options) {
  if (curve.points().empty()) return std::nullopt;
  const CurvePoint& last = curve.points().back();
  const auto suggestion = curve.suggest(last.score - 2 * kScoreStep);
  if (suggestion && suggestion->point.score == last.score && last.hits < curve.objects())
    options.report(
        "the lowest score in the results is the best threshold; detect with a lower --threshold to see more");
  return suggestion;
}

}  // namespace

Scores score(const labels::Truth& truth, std::span<const Result> results, const ScoringOptions& options) {
  requireRange("--iou", options.rule.overlap, 0.01, 1);
  requireRange("--aspect", options.rule.aspect.value_or(1), 0.01, 100);
  std::size_t failed = 0;
  std::vector<const Result*> sound;
  std::vector<labels::ImageFile> files;
  for (const Result& result : results) {
    if (result.error.empty()) {
      sound.push_back(&result);
      files.push_back({result.source, result.frame});
    } else {
      options.report(fmt::format("{} has an error for a result: {}", result.source, result.error));
      ++failed;
    }
  }
  const labels::Pairing pairing = labels::pairImages(truth.images, files);
  for (const std::string& note : pairing.notes) options.report(note);
  std::vector<Trial> trials;
  std::vector<std::string> unlisted;
  const bool background = options.unlisted == labels::Unlisted::Background;
  for (std::size_t i = 0; i < sound.size(); ++i) {
    if (pairing.labelsOf[i] == nullptr) {
      unlisted.push_back(sound[i]->source);
      if (background) trials.push_back({{}, sound[i]->found});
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
  Curve curve(trials, options.rule, reportUnseen(pairing.unpaired, options));
  if (trials.empty() || curve.objects() == 0) fail(ErrorKind::File, "the images scored have no box to be found");
  const auto suggestion = suggestFor(curve, options);
  return {std::move(curve), suggestion, pairing.unpaired.size(), unlisted.size(), failed};
}

std::string toJson(const Scores& scores) {
  constexpr int kFewFalse = 8;
  const Curve& curve = scores.curve;
  const CurvePoint all = curve.points().empty() ? CurvePoint{} : curve.points().back();
  const auto few = curve.within(kFewFalse);
  const Suggestion best = scores.suggestion.value_or(Suggestion{});
  const auto figure = [](double value, bool exists = true, int decimals = 4) {
    return exists ? fmt::format("{:.{}f}", value, decimals) : "null";
  };
  const bool suggested = scores.suggestion.has_value();
  const std::vector<std::pair<const char*, std::string>> fields{
      {"ap", figure(curve.averagePrecision())},
      {"log_average_miss_rate", figure(curve.logAverageMissRate())},
      {"suggested_threshold", figure(best.threshold, suggested, 5)},
      {"recall_at_suggested", figure(curve.recall(best.point), suggested)},
      {"precision_at_suggested", figure(best.point.precision(), suggested)},
      {"recall_at_8_false", figure(few ? curve.recall(*few) : 0)},
      {"threshold_at_8_false", figure(few ? few->score : 0, few.has_value())},
      {"recall", figure(curve.recall(all))},
      {"false_positives", std::to_string(all.falsePositives)},
      {"objects", std::to_string(curve.objects())},
      {"images", std::to_string(curve.images())},
      {"images_without_result", std::to_string(scores.withoutResult)},
      {"images_without_truth", std::to_string(scores.withoutTruth)},
      {"images_failed", std::to_string(scores.failed)}};
  std::string line;
  for (const auto& [name, value] : fields) line += fmt::format(R"({}"{}":{})", line.empty() ? '{' : ',', name, value);
  return line + '}';
}

}  // namespace fragsight::evaluation
