#include "apps/cli/runner.hpp"

#include <fmt/format.h>

#include <opencv2/core/utility.hpp>
#include <set>
#include <sstream>

#include "apps/batch/runner.hpp"
#include "apps/media/sources.hpp"
#include "engine/device.hpp"
#include "engine/fail.hpp"

namespace fragsight::cli {
namespace {

using batch::ResultFormat;

batch::Shard parseShard(const std::string& text) {
  batch::Shard shard;
  std::istringstream words(text);
  char slash = 0;
  std::string rest;
  if (!(words >> shard.index >> slash >> shard.count) || slash != '/' || words >> rest)
    fail(ErrorKind::Argument, "--shard {} is not I/N; for four jobs give them 0/4, 1/4, 2/4 and 3/4", text);
  return shard;
}

/// A resumed run may be on another machine, and its inputs are checked against the results themselves.
std::map<std::string, std::string> identityOf(const CLI::App& command) {
  const std::set<std::string> kFree{"input",     "--list",   "--output",   "--resume",
                                    "--threads", "--device", "--executor", "--cuda"};
  std::map<std::string, std::string> identity{{"the command", command.get_name()}};
  for (const CLI::Option* option : command.get_options()) {
    if (option->count() > 0 && !kFree.contains(option->get_name()))
      identity[option->get_name()] = fmt::format("{}", fmt::join(option->results(), " "));
  }
  return identity;
}

void addInputFlags(CLI::App& command, batch::Settings& settings) {
  const auto inGroup = [](CLI::Option* option) { return option->group("Inputs"); };
  command.add_option("input", settings.inputs, "Images, folders, videos or camera:N");
  inGroup(command.add_option("--list", settings.list, "A file with an input on each line, or - for standard input"));
  inGroup(
      command.add_option("--stride", settings.stride, "Take every Nth frame of a video, camera or tracked sequence"));
  inGroup(
      command.add_option("--frames", settings.frames, "Stop each video, camera or tracked sequence after this many"));
  inGroup(command.add_option_function<std::string>(
              "--shard", [&settings](const std::string& text) { settings.shard = parseShard(text); },
              "Take every Nth input from the Ith on, counting from 0"))
      ->type_name("I/N");
  inGroup(command.add_option("--max-megapixels", settings.maxMegapixels, "Refuse larger images unread"))
      ->capture_default_str();
  settings.threads = cv::getNumberOfCPUs();
  inGroup(command.add_option("--threads", settings.threads, "For decoding and for drawing; by default all cores"));
}

void addOutputFlags(CLI::App& command, batch::Settings& settings) {
  static const std::map<std::string, ResultFormat> kFormats{{"jsonl", ResultFormat::JsonLines},
                                                            {"csv", ResultFormat::Csv},
                                                            {"coco", ResultFormat::Coco},
                                                            {"mot", ResultFormat::Mot},
                                                            {"yolo", ResultFormat::Yolo}};
  const auto inGroup = [](CLI::Option* option) { return option->group("Outputs"); };
  inGroup(command.add_option("-o,--output", settings.output, "The file for the results, or for yolo the folder"));
  inGroup(command.add_option_function<std::string>(
              "--format", [&settings](const std::string& name) { settings.format = kFormats.at(name); },
              "By default jsonl, or csv if the output is named so"))
      ->transform(CLI::IsMember(kFormats, CLI::ignore_case));
  inGroup(command.add_option("--class", settings.className, "What coco and yolo call the objects"));
  inGroup(command.add_option("--coco-ids", settings.cocoIds,
                             "Write COCO's list of results, with this annotation file's ids"));
  inGroup(command.add_flag("--yolo-scores", settings.yoloScores, "Add the score as a sixth column"));
  inGroup(command.add_option("--draw", settings.drawFolder, "Write annotated images and videos into this folder"));
  inGroup(
      command.add_flag("--resume", settings.resume, "Keep what an earlier run left in the output, and do the rest"));
}

}  // namespace

void addRunFlags(CLI::App& command, RunFlags& flags) {
  flags.command = &command;
  addEngineFlags(command, flags.engine);
  addInputFlags(command, flags.settings);
  addOutputFlags(command, flags.settings);
}

Context contextFor(const RunFlags& flags, Cuda cuda) {
  requireRange("--max-megapixels", flags.settings.maxMegapixels, 0.001, engine::kMaxPixelsEver / 1e6);
  Context context = contextFor(flags.engine, cuda);
  context.setMaxMegapixels(flags.settings.maxMegapixels);
  return context;
}

ExitStatus runPipeline(const RunFlags& flags, batch::Pipeline pipeline, const std::string& model) {
  batch::Settings settings = flags.settings;
  settings.identity = identityOf(*flags.command);
  if (settings.output == "-") settings.output.clear();
  if (flags.command->count("--format") == 0 && media::lowerCaseExtension(settings.output) == ".csv")
    settings.format = ResultFormat::Csv;
  if (std::filesystem::is_regular_file(model)) pipeline.files.emplace_back(model);
  return batch::run(settings, pipeline) ? ExitStatus::Success : ExitStatus::InputFailed;
}

}  // namespace fragsight::cli
