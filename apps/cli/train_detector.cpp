#include <memory>

#include "apps/cli/label_flags.hpp"
#include "engine/fail.hpp"
#include "toolkit/batch/files.hpp"
#include "toolkit/training/detector_job.hpp"

namespace fragsight::cli {
namespace {

struct TrainFlags {
  EngineFlags engine;
  training::DetectorJob job;
  LabelFlags labels;
  std::string output;
  std::string preset = "default";
};

void runDetectorTraining(const TrainFlags& flags) {
  training::DetectorJob job = flags.job;
  if (job.images.empty() && job.positives.empty())
    fail(ErrorKind::Argument, "give --images and --boxes, or --positives and --negatives");
  job.boxes = flags.labels.boxes;
  job.classes = flags.labels.classes;
  job.allClasses = flags.labels.allClasses;
  if (flags.preset == "paper") job.options.preset = TrainingPreset::Paper;
  job.device = flags.engine.device;
  job.options.executor = flags.engine.executor;
  job.options.report = reportToStderr;
  job.admit = [&](std::span<const std::filesystem::path> paths) {
    batch::FileSet inputs;
    for (const std::filesystem::path& path : paths) inputs.add(path);
    batch::requireModelPath(flags.output, inputs);
  };
  batch::writeNamedFile(flags.output, training::runJob(job).toBytes());
  fmt::print(stderr, "wrote {}\n", flags.output);
}

}  // namespace

void addTrainDetectorCommand(CLI::App& train) {
  const auto flags = std::make_shared<TrainFlags>();
  CLI::App& command = *train.add_subcommand("detector", "Train a HOG detector from labelled images, or from crops");
  const auto addFolder = [&](const char* name, std::string& folder, const char* help) {
    return command.add_option(name, folder, help)->check(CLI::ExistingDirectory);
  };
  CLI::Option* images = addFolder("--images", flags->job.images, "The labelled images");
  images->needs(addLabelFlags(command, flags->labels, flags->job.unlisted)->needs(images));
  CLI::Option* positives = addFolder("--positives", flags->job.positives,
                                     "In place of those: crops with one object in the middle, at the window's scale");
  positives->excludes(images)->needs(addFolder("--negatives", flags->job.negatives, "Images without the object"));
  command.add_option("-o,--output", flags->output, "The model file to write")->required();
  command.add_flag_callback(
      "--no-mirror", [flags] { flags->job.options.mirror = false; }, "For arrows, digits and others that face one way");
  command.add_option("--preset", flags->preset, "The features")
      ->transform(CLI::IsMember({"default", "paper"}, CLI::ignore_case))
      ->capture_default_str();
  command.add_option("--window", flags->job.window,
                     "WIDTHxHEIGHT, multiples of 8; by default to suit the boxes, or 64x128");
  command.add_option("--object", flags->job.object, "WIDTHxHEIGHT of the object in the window's middle");
  command.add_option("--rounds", flags->job.options.rounds, "Rounds of hard-negative mining")->capture_default_str();
  command.add_option("--jitters", flags->job.options.jitters,
                     "Disturbed copies of each object; 8, or fewer with over 500 boxes");
  command.add_option("--cost", flags->job.options.cost, "The SVM's C")->capture_default_str();
  command.add_option("--seed", flags->job.options.seed, "For all that is random")->capture_default_str();
  addEngineFlags(command, flags->engine);
  command.callback([flags] { runDetectorTraining(*flags); });
}

}  // namespace fragsight::cli
