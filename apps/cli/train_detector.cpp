#include <memory>

#include "apps/batch/files.hpp"
#include "apps/cli/label_flags.hpp"
#include "apps/training/detector_job.hpp"
#include "engine/fail.hpp"

namespace fragsight::cli {
namespace {

struct TrainFlags {
  EngineFlags engine;
  training::DetectorJob job;
  LabelFlags labels;
  std::string output;
  std::string preset = "default";
};

batch::FileSet setOf(std::initializer_list<training::Paths> lists) {
  batch::FileSet files;
  for (const training::Paths& paths : lists) {
    for (const std::filesystem::path& path : paths) files.add(path);
  }
  return files;
}

void trainDetector(const TrainFlags& flags) {
  training::DetectorJob job = flags.job;
  if (job.images.empty() && job.positives.empty())
    fail(ErrorKind::Argument, "give --images and --boxes, or --positives and --negatives");
  job.boxes = flags.labels.boxes;
  job.classes = flags.labels.classes;
  job.paper = flags.preset == "paper";
  job.device = flags.engine.device;
  job.trainer.executor = flags.engine.executor;
  job.trainer.report = [](const std::string& message) { fmt::print(stderr, "{}\n", message); };
  job.admit = [&](std::initializer_list<training::Paths> inputs) {
    batch::requireModelPath(flags.output, setOf(inputs));
  };
  training::trainDetector(job).save(flags.output);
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
      "--no-mirror", [flags] { flags->job.trainer.mirror = false; }, "For arrows, digits and others that face one way");
  command.add_option("--preset", flags->preset, "The features")
      ->transform(CLI::IsMember({"default", "paper"}, CLI::ignore_case))
      ->capture_default_str();
  command.add_option("--window", flags->job.window,
                     "WIDTHxHEIGHT, multiples of 8; by default to suit the boxes, or 64x128");
  command.add_option("--object", flags->job.object, "WIDTHxHEIGHT of the object in the window's middle");
  command.add_option("--rounds", flags->job.trainer.rounds, "Rounds of hard-negative mining")->capture_default_str();
  command.add_option("--jitters", flags->job.jitters,
                     "Disturbed copies of each object; 8, or fewer with over 500 boxes");
  command.add_option("--cost", flags->job.trainer.cost, "The SVM's C")->capture_default_str();
  command.add_option("--seed", flags->job.trainer.seed, "For all that is random")->capture_default_str();
  addEngineFlags(command, flags->engine);
  command.callback([flags] { trainDetector(*flags); });
}

}  // namespace fragsight::cli
