#include <cerrno>
#include <memory>

#include "apps/batch/files.hpp"
#include "apps/cli/commands.hpp"
#include "apps/media/codecs.hpp"
#include "apps/media/confusion.hpp"
#include "apps/media/sources.hpp"
#include "apps/training/scene_folders.hpp"
#include "apps/training/scene_trainer.hpp"
#include "engine/fail.hpp"

namespace fragsight::cli {
namespace {

namespace fs = std::filesystem;

struct SceneTrainingFlags {
  EngineFlags engine;
  training::SceneTrainerOptions trainer;
  std::string folder;
  std::string output;
  std::string confusion;
  std::string preset = "default";
  std::optional<int> folds;
};

fs::path confusionPath(const SceneTrainingFlags& flags) {
  if (flags.confusion.empty())
    return flags.output.empty() ? "confusion.png" : fs::path(flags.output).replace_extension("confusion.png");
  if (media::lowerCaseExtension(flags.confusion) != ".png")
    fail(ErrorKind::Argument, "--confusion must name a .png file");
  return flags.confusion;
}

void requireOutsideCategories(const fs::path& picture, const fs::path& folder) {
  const fs::path place = fs::weakly_canonical(fs::absolute(picture));
  for (const std::string& name : training::subfoldersOf(folder)) {
    if (*place.lexically_relative(fs::canonical(folder / name)).begin() == "..") continue;
    fail(ErrorKind::File, "{} would become an image of {}; name another place with --confusion", picture.string(),
         name);
  }
}

void trainScenes(SceneTrainingFlags flags) {
  if (flags.output.empty() && !flags.folds)
    fail(ErrorKind::Argument, "give -o MODEL to train, --folds N to cross-validate, or both");
  requireAtLeast("--folds", flags.folds.value_or(2), 2);
  batch::FileSet inputs;
  const auto [scenes, images] = training::scenesIn(flags.folder);
  for (const fs::path& path : images) inputs.add(path);
  training::SceneTrainer::check(scenes, flags.folds.value_or(1));
  if (!flags.output.empty()) batch::requireModelPath(flags.output, inputs);
  if (flags.folds) {
    batch::requireWritable(confusionPath(flags), inputs);
    requireOutsideCategories(confusionPath(flags), flags.folder);
  }

  if (flags.preset == "paper") flags.trainer.features = training::paperSceneFeatures();
  flags.trainer.executor = flags.engine.executor;
  flags.trainer.report = [](const std::string& message) { fmt::print(stderr, "{}\n", message); };
  const Context context = contextFor(flags.engine, flags.trainer.cuda);
  fmt::print(stderr, "training on {} images in {} categories\n", scenes.labels.size(), scenes.categories.size());
  training::SceneTrainer trainer(context, scenes, flags.trainer);
  if (!flags.output.empty()) {
    trainer.train().save(flags.output);
    fmt::print(stderr, "wrote {}\n", flags.output);
  }
  if (!flags.folds) return;
  const cv::Mat_<int> confusion = trainer.crossValidate(*flags.folds);
  fmt::print("{}", media::confusionTable(confusion, scenes.categories));
  media::writeImage(confusionPath(flags), media::confusionPicture(confusion, scenes.categories));
  fmt::print(stderr, "wrote {}\n", confusionPath(flags).string());
  if (std::fflush(stdout) != 0)
    fail(ErrorKind::File, "cannot write the table: {}", std::generic_category().message(errno));
}

}  // namespace

void addTrainScenesCommand(CLI::App& train) {
  const auto flags = std::make_shared<SceneTrainingFlags>();
  CLI::App& command = *train.add_subcommand("scenes", "Learn scene categories, or cross-validate them");
  command.add_option("folder", flags->folder, "With a subfolder of images for each category")
      ->required()
      ->check(CLI::ExistingDirectory);
  command.add_option("-o,--output", flags->output, "The model file to write, trained on all the images");
  CLI::Option* folds = command.add_option("--folds", flags->folds, "Cross-validate, and print the confusion matrix");
  command.add_option("--confusion", flags->confusion, "Its picture; by default beside the model, or confusion.png")
      ->needs(folds);
  command.add_option("--preset", flags->preset, "The features")
      ->transform(CLI::IsMember({"default", "paper"}, CLI::ignore_case))
      ->capture_default_str();
  command.add_option("--cost", flags->trainer.cost, "The SVM's C")->capture_default_str();
  command.add_option("--seed", flags->trainer.seed, "For all that is random")->capture_default_str();
  addCudaFlag(command, flags->trainer.cuda);
  addEngineFlags(command, flags->engine);
  command.callback([flags] { trainScenes(*flags); });
}

}  // namespace fragsight::cli
