#include <cerrno>
#include <memory>

#include <fragsight/training.hpp>

#include "apps/cli/label_flags.hpp"
#include "apps/cli/pipeline_flags.hpp"
#include "engine/fail.hpp"
#include "passes/common/model_cache.hpp"
#include "toolkit/batch/files.hpp"
#include "toolkit/media/codecs.hpp"
#include "toolkit/media/sources.hpp"
#include "toolkit/training/scene_trainer.hpp"

namespace fragsight::cli {
namespace {

namespace fs = std::filesystem;

struct SceneTrainingFlags {
  EngineFlags engine;
  SceneTrainingOptions trainer;
  std::string folder;
  std::string output;
  std::string confusion;
  std::optional<std::string> features;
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
  for (const std::string& name : media::subfoldersOf(folder)) {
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
  if (flags.features) {
    flags.trainer.features = NetworkModel::load(*flags.features);
    inputs.add(findModel(*flags.features));
  }
  std::size_t images = 0;
  const std::vector<SceneCategory> categories = findSceneCategories(flags.folder, reportToStderr);
  for (const SceneCategory& category : categories) {
    images += category.images.size();
    for (const LazyImage& image : category.images) inputs.add(image.name());
  }
  training::checkCategories(categories, flags.folds.value_or(1));
  if (!flags.output.empty()) batch::requireModelPath(flags.output, inputs);
  if (flags.folds) {
    batch::requireWritable(confusionPath(flags), inputs);
    requireOutsideCategories(confusionPath(flags), flags.folder);
  }

  if (flags.preset == "paper") flags.trainer.preset = TrainingPreset::Paper;
  flags.trainer.executor = flags.engine.executor;
  flags.trainer.report = reportToStderr;
  const Context context = contextFor(flags.engine, flags.trainer.cuda);
  fmt::print(stderr, "training on {} images in {} categories\n", images, categories.size());
  SceneTrainer trainer(context, categories, flags.trainer);
  if (!flags.output.empty()) {
    batch::writeNamedFile(flags.output, trainer.train().toBytes());
    fmt::print(stderr, "wrote {}\n", flags.output);
  }
  if (!flags.folds) return;
  const ConfusionMatrix confusion = trainer.crossValidate(*flags.folds);
  fmt::print("{}", confusion.table());
  batch::writeNamedFile(confusionPath(flags), batch::encodedFor(confusionPath(flags), confusion.plot()));
  fmt::print(stderr, "wrote {}\n", confusionPath(flags).string());
  if (std::fflush(stdout) != 0)
    fail(ErrorKind::File, "cannot write the table: {}", std::generic_category().message(errno));
}

/// They are spelt as for `fragsight network`.
void addFeatureFlags(CLI::App& command, SceneTrainingFlags& flags) {
  SceneTrainingOptions& options = flags.trainer;
  const Spec& network = specNamed("network");
  const auto add = [&](const char* name, const std::function<void(const Option&, const Value&)>& take) {
    const Option& option = *network.find(name);
    return addFlag(command, option, {}, [take, &option](const Value& value) { take(option, value); });
  };
  command.add_option("--features", flags.features, "Learn on this network's embedding, and not on visual words")
      ->type_name("MODEL.onnx");
  command.add_option("--tensor", options.tensor,
                     "The embedding; by default the input of the network's last linear layer");
  add("pixels", [&options](const Option& option, const Value& value) {
    options.pixels = static_cast<PixelRange>(indexOfChoice(option.name, option.choices, value));
  })->default_str("imagenet");
  add("order", [&options](const Option& option, const Value& value) {
    options.order = static_cast<ColourOrder>(indexOfChoice(option.name, option.choices, value));
  })->default_str("rgb");
  add("input_size", [&options](const Option& /*option*/, const Value& value) {
    options.inputSize = cv::Size2d(std::get<Numbers>(value)[0], std::get<Numbers>(value)[1]);
  })->description("Pictures are stretched to this; by default the network's size");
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
  addFeatureFlags(command, *flags);
  command.add_option("--cost", flags->trainer.cost, "The SVM's C")->capture_default_str();
  command.add_option("--seed", flags->trainer.seed, "For all that is random")->capture_default_str();
  addCudaFlag(command, flags->trainer.cuda);
  addEngineFlags(command, flags->engine);
  command.callback([flags] { trainScenes(*flags); });
}

}  // namespace fragsight::cli
