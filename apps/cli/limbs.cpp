#include <memory>
#include <sstream>

#include "apps/batch/vision.hpp"
#include "apps/cli/pipeline_flags.hpp"
#include "apps/cli/runner.hpp"
#include "engine/fail.hpp"

namespace fragsight::cli {
namespace {

struct LimbFlags {
  RunFlags run;
  LimbOptions finder;
};

LimbSize parseSize(std::string text) {
  const std::string typed = text;
  const std::size_t cross = text.find_first_of("xX");
  if (cross != std::string::npos) text[cross] = ' ';
  LimbSize size;
  std::istringstream numbers(text);
  std::string rest;
  if (cross == std::string::npos || !(numbers >> size.length >> size.width) || numbers >> rest) {
    fail(ErrorKind::Argument, "--size {} is not LENGTHxWIDTH; write it as 22x13, and repeat --size for more", typed);
  }
  return size;
}

ExitStatus findLimbs(LimbFlags flags) {
  flags.finder.executor = flags.run.engine.executor;
  LimbFinder finder(contextFor(flags.run), flags.finder);
  return runPipeline(flags.run, batch::pipelineOf(finder));
}

}  // namespace

void addLimbFlags(CLI::App& command, LimbOptions& finder) {
  const auto takeSizes = [&finder](const std::vector<std::string>& sizes) {
    for (const std::string& size : sizes) finder.sizes.push_back(parseSize(size));
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--size", takeSizes, "LENGTHxWIDTH in pixels; may repeat. By default sizes that suit each image")
      ->allow_extra_args(false);
  command.add_option("--angles", finder.angles, "How many, over 180 degrees")->capture_default_str();
  command.add_option("--threshold", finder.threshold, "The lowest contrast to report; white against black is 1")
      ->capture_default_str();
  command
      .add_option("--separation", finder.separation, "The least distance between two limbs, in lengths; 0 keeps all")
      ->capture_default_str();
  command.add_option("--max", finder.maxLimbs, "Report only this many of the best in each frame")
      ->default_str(std::to_string(*finder.maxLimbs));
}

void addLimbsCommand(CLI::App& app, ExitStatus& status) {
  const auto flags = std::make_shared<LimbFlags>();
  CLI::App& command = *app.add_subcommand("limbs", "Find arms, legs and other bars");
  addLimbFlags(command, flags->finder);
  addRunFlags(command, flags->run);
  command.callback([flags, &status] { status = findLimbs(*flags); });
}

}  // namespace fragsight::cli
