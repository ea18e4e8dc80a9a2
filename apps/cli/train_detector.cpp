#include <memory>
#include <opencv2/imgproc.hpp>

#include "apps/batch/files.hpp"
#include "apps/cli/commands.hpp"
#include "apps/media/codecs.hpp"
#include "apps/media/sources.hpp"
#include "apps/training/detector_trainer.hpp"
#include "engine/fail.hpp"

namespace fragsight::cli {
namespace {

struct TrainFlags {
  EngineFlags engine;
  training::TrainerOptions trainer;
  std::string positives;
  std::string negatives;
  std::string output;
  std::string preset = "default";
  std::vector<int> window;
  std::vector<float> object;
};

cv::Mat readPicture(const media::Source& source, cv::Size least) {
  try {
    cv::Mat image = media::readImage(source.path);
    if (image.cols < least.width || image.rows < least.height) {
      fail(ErrorKind::File, "it is {}x{}, and a positive must cover the {}x{} window", image.cols, image.rows,
           least.width, least.height);
    }
    if (image.channels() == 1) cv::cvtColor(image, image, cv::COLOR_GRAY2BGR);
    return image;
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", source.path.string(), error.what());
  }
}

/// Reads each picture once now, so that a bad one stops the run before the slow part.
training::Pictures picturesIn(const std::string& folder, cv::Size least) {
  const std::vector<media::Source> sources = media::findSources(folder);
  for (const media::Source& source : sources) {
    if (!source.problem.empty()) fail(ErrorKind::File, "{}: {}", source.path.string(), source.problem);
    readPicture(source, least);
  }
  return {static_cast<int>(sources.size()), [sources, least](int index) { return readPicture(sources[index], least); }};
}

HogModel designFrom(const TrainFlags& flags) {
  HogModel design = flags.preset == "paper" ? training::paperDesign() : training::defaultDesign();
  if (!flags.window.empty()) design.geometry.window = {flags.window.at(0), flags.window.at(1)};
  if (std::ranges::any_of(flags.window, [](int side) { return side < 16 || side % 8 != 0; }))
    fail(ErrorKind::Argument, "the sides of --window must be multiples of 8, from 16");
  const cv::Size2f window = design.geometry.window;
  if (!flags.window.empty() || !flags.object.empty()) {
    const cv::Size2f object =
        flags.object.empty() ? window * 0.75F : cv::Size2f(flags.object.at(0), flags.object.at(1));
    design.object = {cv::Point2f(window - object) / 2, object};
  }
  return design;
}

void trainDetector(TrainFlags flags) {
  batch::FileSet inputs;
  for (const std::string& folder : {flags.positives, flags.negatives}) {
    for (const media::Source& source : media::findSources(folder)) inputs.add(source.path);
  }
  batch::requireModelPath(flags.output, inputs);
  flags.trainer.executor = flags.engine.executor;
  flags.trainer.report = [](const std::string& message) { fmt::print(stderr, "{}\n", message); };
  const HogModel design = designFrom(flags);
  const training::DetectorTrainer trainer(Context::headless(flags.engine.device), design, flags.trainer);
  const training::Pictures positives = picturesIn(flags.positives, design.geometry.window);
  const training::Pictures negatives = picturesIn(flags.negatives, {});
  fmt::print(stderr, "training on {} crops and {} background images\n", positives.count, negatives.count);
  trainer.train(positives, negatives).save(flags.output);
  fmt::print(stderr, "wrote {}\n", flags.output);
}

}  // namespace

void addTrainDetectorCommand(CLI::App& train) {
  const auto flags = std::make_shared<TrainFlags>();
  CLI::App& command = *train.add_subcommand("detector", "Train a HOG detector, with hard-negative mining");
  command.add_option("--positives", flags->positives, "Crops with one object in the middle, at the window's scale")
      ->required()
      ->check(CLI::ExistingDirectory);
  command.add_option("--negatives", flags->negatives, "Images without the object")
      ->required()
      ->check(CLI::ExistingDirectory);
  command.add_option("-o,--output", flags->output, "The model file to write")->required();
  command.add_option("--preset", flags->preset, "The features")
      ->transform(CLI::IsMember({"default", "paper"}, CLI::ignore_case))
      ->capture_default_str();
  command.add_option("--window", flags->window, "WIDTHxHEIGHT in pixels, multiples of 8 (64x128)")
      ->delimiter('x')
      ->expected(2);
  command.add_option("--object", flags->object, "WIDTHxHEIGHT of the object in the window's middle")
      ->delimiter('x')
      ->expected(2);
  command.add_option("--rounds", flags->trainer.rounds, "Rounds of hard-negative mining")->capture_default_str();
  command.add_option("--jitters", flags->trainer.jitters, "Disturbed copies of each positive")->capture_default_str();
  command.add_option("--cost", flags->trainer.cost, "The SVM's C")->capture_default_str();
  command.add_option("--seed", flags->trainer.seed, "For all that is random")->capture_default_str();
  addEngineFlags(command, flags->engine);
  command.callback([flags] { trainDetector(*flags); });
}

}  // namespace fragsight::cli
