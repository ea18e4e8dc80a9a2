#include <memory>

#include "apps/batch/files.hpp"
#include "apps/cli/label_flags.hpp"
#include "apps/training/box_trainer.hpp"
#include "engine/fail.hpp"

namespace fragsight::cli {
namespace {

struct TrainFlags {
  EngineFlags engine;
  training::TrainerOptions trainer;
  std::optional<int> jitters;
  std::string images;
  LabelFlags labels;
  labels::Unlisted unlisted = labels::Unlisted::Skip;
  std::string positives;
  std::string negatives;
  std::string output;
  std::string preset = "default";
  std::optional<std::string> window;
  std::optional<std::string> object;

  [[nodiscard]] HogModel design() const {
    return preset == "paper" ? training::paperDesign() : training::defaultDesign();
  }

  [[nodiscard]] training::WindowWishes wishes() const { return training::wishesFrom(window, object); }
};

batch::FileSet setOf(std::initializer_list<training::Paths> lists) {
  batch::FileSet files;
  for (const training::Paths& paths : lists) {
    for (const std::filesystem::path& path : paths) files.add(path);
  }
  return files;
}

HogModel learnFromCrops(const TrainFlags& flags) {
  const training::Paths crops = training::imagesIn(flags.positives);
  const training::Paths backgrounds = training::imagesIn(flags.negatives);
  batch::requireModelPath(flags.output, setOf({crops, backgrounds}));
  const HogModel design = training::designForCrops(flags.design(), flags.wishes());
  const training::DetectorTrainer trainer(Context::headless(flags.engine.device), design, flags.trainer);
  const training::Pictures positives = training::checkedPictures(crops, design.geometry.window);
  const training::Pictures negatives = training::checkedPictures(backgrounds, {});
  fmt::print(stderr, "training on {} crops and {} background images\n", positives.count, negatives.count);
  return trainer.train(positives, negatives);
}

HogModel learnFromBoxes(TrainFlags flags) {
  const training::WindowWishes wishes = flags.wishes();
  const labels::Truth truth = flags.labels.read();
  const training::Paths images = training::imagesIn(flags.images);
  const training::Paths backgrounds = flags.negatives.empty() ? training::Paths() : training::imagesIn(flags.negatives);
  batch::requireModelPath(flags.output, setOf({truth.files, images, backgrounds}));
  const Context context = Context::headless(flags.engine.device);
  std::vector<training::Example> examples =
      training::findExamples(truth, images, flags.unlisted, backgrounds, flags.trainer.report);
  const HogModel design = training::fitDesign(examples, flags.design(), wishes, flags.trainer.report);
  if (!flags.jitters) flags.trainer.jitters = training::jittersFor(examples, flags.trainer.jitters);
  return training::trainOnBoxes(context, design, examples, flags.trainer);
}

void trainDetector(TrainFlags flags) {
  if (flags.images.empty() && flags.positives.empty())
    fail(ErrorKind::Argument, "give --images and --boxes, or --positives and --negatives");
  flags.trainer.executor = flags.engine.executor;
  flags.trainer.jitters = flags.jitters.value_or(flags.trainer.jitters);
  flags.trainer.report = [](const std::string& message) { fmt::print(stderr, "{}\n", message); };
  flags.trainer.check();
  (flags.images.empty() ? learnFromCrops(flags) : learnFromBoxes(flags)).save(flags.output);
  fmt::print(stderr, "wrote {}\n", flags.output);
}

}  // namespace

void addTrainDetectorCommand(CLI::App& train) {
  const auto flags = std::make_shared<TrainFlags>();
  CLI::App& command = *train.add_subcommand("detector", "Train a HOG detector from labelled images, or from crops");
  const auto addFolder = [&](const char* name, std::string& folder, const char* help) {
    return command.add_option(name, folder, help)->check(CLI::ExistingDirectory);
  };
  CLI::Option* images = addFolder("--images", flags->images, "The labelled images");
  images->needs(addLabelFlags(command, flags->labels, flags->unlisted)->needs(images));
  CLI::Option* positives = addFolder("--positives", flags->positives,
                                     "In place of those: crops with one object in the middle, at the window's scale");
  positives->excludes(images)->needs(addFolder("--negatives", flags->negatives, "Images without the object"));
  command.add_option("-o,--output", flags->output, "The model file to write")->required();
  command.add_flag_callback(
      "--no-mirror", [flags] { flags->trainer.mirror = false; }, "For arrows, digits and others that face one way");
  command.add_option("--preset", flags->preset, "The features")
      ->transform(CLI::IsMember({"default", "paper"}, CLI::ignore_case))
      ->capture_default_str();
  command.add_option("--window", flags->window,
                     "WIDTHxHEIGHT, multiples of 8; by default to suit the boxes, or 64x128");
  command.add_option("--object", flags->object, "WIDTHxHEIGHT of the object in the window's middle");
  command.add_option("--rounds", flags->trainer.rounds, "Rounds of hard-negative mining")->capture_default_str();
  command.add_option("--jitters", flags->jitters, "Disturbed copies of each object; 8, or fewer with over 500 boxes");
  command.add_option("--cost", flags->trainer.cost, "The SVM's C")->capture_default_str();
  command.add_option("--seed", flags->trainer.seed, "For all that is random")->capture_default_str();
  addEngineFlags(command, flags->engine);
  command.callback([flags] { trainDetector(*flags); });
}

}  // namespace fragsight::cli
