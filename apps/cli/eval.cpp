#include <fstream>
#include <iostream>
#include <memory>

#include "apps/cli/label_flags.hpp"
#include "engine/fail.hpp"
#include "toolkit/batch/files.hpp"
#include "toolkit/evaluation/json_lines.hpp"
#include "toolkit/media/codecs.hpp"
#include "toolkit/media/sources.hpp"

namespace fragsight::cli {
namespace {

struct EvalFlags {
  std::string results;
  LabelFlags labels;
  EvaluationOptions scoring;
  std::optional<std::string> plot;
};

std::vector<ImageDetections> resultsIn(const std::string& path) {
  if (path == "-") return evaluation::readResults(std::cin, "the standard input");
  std::ifstream file(path);
  if (!file) fail(ErrorKind::File, "cannot read {}: {}", path, std::generic_category().message(errno));
  return evaluation::readResults(file, path);
}

void requirePlotPath(const EvalFlags& flags, std::span<const ImageDetections> results) {
  batch::FileSet inputs;
  inputs.add(flags.results);
  inputs.add(flags.labels.boxes);
  for (const ImageDetections& result : results) inputs.add(result.source);
  batch::requireWritable(*flags.plot, inputs);
}

ExitStatus scoreResults(EvalFlags flags) {
  if (flags.plot && media::lowerCaseExtension(*flags.plot) != ".png")
    fail(ErrorKind::Argument, "--plot {} must end in .png", *flags.plot);
  const std::vector<ImageDetections> results = resultsIn(flags.results);
  const bool classed = std::ranges::any_of(results, [](const ImageDetections& result) {
    return !result.detections.empty() && !result.detections.front().className.empty();
  });
  flags.scoring.rule.byClass = classed && !flags.labels.allClasses;
  const bool everyClass = flags.labels.allClasses || (classed && flags.labels.classes.empty());
  const GroundTruth truth = GroundTruth::load(flags.labels.boxes, {flags.labels.classes, everyClass, reportToStderr});
  if (flags.plot) requirePlotPath(flags, results);
  flags.scoring.report = reportToStderr;
  const Evaluation scores = evaluate(truth, results, flags.scoring);
  if (flags.plot) batch::writeNamedFile(*flags.plot, batch::encodedFor(*flags.plot, scores.curve.plot()));
  if (!(std::cout << evaluation::toJson(scores) << '\n' << std::flush)) {
    fmt::print(stderr, "fragsight: cannot write the scores: {}\n", std::generic_category().message(errno));
    return ExitStatus::InputFailed;
  }
  return scores.imagesFailed > 0 ? ExitStatus::InputFailed : ExitStatus::Success;
}

}  // namespace

void addEvalCommand(CLI::App& app, ExitStatus& status) {
  const auto flags = std::make_shared<EvalFlags>();
  EvaluationOptions& scoring = flags->scoring;
  CLI::App& command = *app.add_subcommand("eval", "Score detections against labelled boxes");
  command.add_option("results", flags->results, "JSON Lines from detect, people or faces; - for standard input")
      ->required();
  addLabelFlags(command, flags->labels, scoring.unlisted)->required();
  command.add_flag("--subset", scoring.subset, "Leave out labelled images that have no result");
  command.add_option("--iou", scoring.rule.minIou, "The least intersection over union of a hit")->capture_default_str();
  command.add_option("--aspect", scoring.rule.aspect, "Give every box this width for its height; 0.41 for pedestrians");
  command.add_option("--plot", flags->plot, "Draw the curves in this PNG file");
  command.callback([flags, &status] { status = scoreResults(*flags); });
}

}  // namespace fragsight::cli
