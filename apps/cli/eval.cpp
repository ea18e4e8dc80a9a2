#include <fstream>
#include <iostream>
#include <memory>

#include "apps/batch/files.hpp"
#include "apps/cli/label_flags.hpp"
#include "apps/evaluation/plot.hpp"
#include "apps/evaluation/report.hpp"
#include "apps/media/codecs.hpp"
#include "apps/media/sources.hpp"
#include "engine/fail.hpp"

namespace fragsight::cli {
namespace {

struct EvalFlags {
  std::string results;
  LabelFlags labels;
  evaluation::ScoringOptions scoring;
  std::optional<std::string> plot;
};

std::vector<evaluation::Result> resultsIn(const std::string& path) {
  if (path == "-") return evaluation::readResults(std::cin, "the standard input");
  std::ifstream file(path);
  if (!file) fail(ErrorKind::File, "cannot read {}: {}", path, std::generic_category().message(errno));
  return evaluation::readResults(file, path);
}

void requirePlotPath(const EvalFlags& flags, std::span<const evaluation::Result> results) {
  batch::FileSet inputs;
  inputs.add(flags.results);
  inputs.add(flags.labels.boxes);
  for (const evaluation::Result& result : results) inputs.add(result.source);
  batch::requireWritable(*flags.plot, inputs);
}

ExitStatus evaluate(EvalFlags flags) {
  if (flags.plot && media::lowerCaseExtension(*flags.plot) != ".png")
    fail(ErrorKind::Argument, "--plot {} must end in .png", *flags.plot);
  const labels::Truth truth = flags.labels.read();
  const std::vector<evaluation::Result> results = resultsIn(flags.results);
  if (flags.plot) requirePlotPath(flags, results);
  flags.scoring.report = [](const std::string& message) { fmt::print(stderr, "{}\n", message); };
  const evaluation::Scores scores = evaluation::score(truth, results, flags.scoring);
  if (flags.plot) media::writeImage(*flags.plot, evaluation::plot(scores.curve, scores.suggestion));
  if (!(std::cout << evaluation::toJson(scores) << '\n' << std::flush)) {
    fmt::print(stderr, "fragsight: cannot write the scores: {}\n", std::generic_category().message(errno));
    return ExitStatus::InputFailed;
  }
  return scores.failed > 0 ? ExitStatus::InputFailed : ExitStatus::Success;
}

}  // namespace

void addEvalCommand(CLI::App& app, ExitStatus& status) {
  const auto flags = std::make_shared<EvalFlags>();
  evaluation::ScoringOptions& scoring = flags->scoring;
  CLI::App& command = *app.add_subcommand("eval", "Score detections against labelled boxes");
  command.add_option("results", flags->results, "JSON Lines from detect, people or faces; - for standard input")
      ->required();
  addLabelFlags(command, flags->labels, scoring.unlisted)->required();
  command.add_flag("--subset", scoring.subset, "Leave out labelled images that have no result");
  command.add_option("--iou", scoring.rule.overlap, "The least intersection over union of a hit")
      ->capture_default_str();
  command.add_option("--aspect", scoring.rule.aspect, "Give every box this width for its height; 0.41 for pedestrians");
  command.add_option("--plot", flags->plot, "Draw the curves in this PNG file");
  command.callback([flags, &status] { status = evaluate(*flags); });
}

}  // namespace fragsight::cli
