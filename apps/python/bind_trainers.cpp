#include "apps/python/bindings.hpp"
#include "apps/python/options.hpp"
#include "apps/python/process.hpp"
#include "apps/python/results.hpp"
#include "apps/training/detector_job.hpp"
#include "apps/training/scene_folders.hpp"
#include "passes/common/model_bytes.hpp"

namespace fragsight::python {
namespace {

/// What both trainers take. It is valid while the options are.
template <typename Settings>
void readTrainerSettings(const Options& options, Settings& settings) {
  settings.executor = options.executor();
  options.read("cost", settings.cost);
  options.read("seed", settings.seed);
  settings.checkpoint = stopIfInterrupted;
  settings.report = [&options](const std::string& message) {
    withGil([&] {
      const py::object report = options["report"];
      const py::object text = toPython(message);
      if (!py::reinterpret_steal<py::object>(
              stopHereAtExit([&] { return PyObject_CallOneArg(report.ptr(), text.ptr()); })))
        throw py::error_already_set();
    });
  };
}

bool wantsPaper(const Options& options) { return options.choice<bool>("preset", {"default", "paper"}); }

/// Empty for None.
std::string existingPath(const Options& options, const char* name) {
  if (!options.has(name)) return {};
  const auto path = options.get<std::filesystem::path>(name);
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) fail(ErrorKind::File, "{}: {} does not exist", name, path.string());
  return path;
}

std::optional<std::string> sizeAsText(const Options& options, const char* name) {
  if (!options.has(name)) return std::nullopt;
  const auto [width, height] = options.get<std::pair<double, double>>(name);
  return fmt::format("{}x{}", width, height);
}

py::bytes trainDetector(const py::dict& keywords) {
  const Options options(keywords);
  const bool fromBoxes = options.has("images") && options.has("boxes") && !options.has("positives");
  const bool fromCrops =
      options.has("positives") && options.has("negatives") && !options.has("images") && !options.has("boxes");
  if (!fromBoxes && !fromCrops) fail(ErrorKind::Argument, "give images and boxes, or positives and negatives");
  training::DetectorJob job{
      .images = existingPath(options, "images"),
      .positives = existingPath(options, "positives"),
      .negatives = existingPath(options, "negatives"),
      .boxes = existingPath(options, "boxes"),
      .classes = {options.get<std::vector<std::string>>("classes"), options.get<bool>("all_classes")},
      .unlisted = options.choice<bool>("unlisted", {"skip", "background"}) ? labels::Unlisted::Background
                                                                           : labels::Unlisted::Skip,
      .paper = wantsPaper(options),
      .window = sizeAsText(options, "window"),
      .object = sizeAsText(options, "object"),
      .jitters = options.get<std::optional<int>>("jitters"),
      .device = options.device()};
  readTrainerSettings(options, job.trainer);
  options.read("mirror", job.trainer.mirror);
  options.read("rounds", job.trainer.rounds);
  std::string bytes;
  withoutGil([&] { bytes = bytesOf(training::trainDetector(job)); });
  return bytes;
}

/// Returns the categories.
std::vector<std::string> withSceneTrainer(const Options& options, int folds,
                                          const std::function<void(training::SceneTrainer&)>& work) {
  training::SceneTrainerOptions settings;
  readTrainerSettings(options, settings);
  settings.cuda = options.cuda();
  if (wantsPaper(options)) settings.features = training::paperSceneFeatures();
  const training::LabelledScenes scenes = training::scenesIn(existingPath(options, "folder")).scenes;
  training::SceneTrainer::check(scenes, folds);
  const std::optional<int> device = options.device();
  withoutGil([&] {
    training::SceneTrainer trainer(Context::headless(device), scenes, settings);
    work(trainer);
  });
  return scenes.categories;
}

py::bytes trainScenes(const py::dict& keywords) {
  std::string bytes;
  withSceneTrainer(Options(keywords), 1, [&](training::SceneTrainer& trainer) { bytes = bytesOf(trainer.train()); });
  return bytes;
}

py::tuple crossValidateScenes(const py::dict& keywords) {
  const Options options(keywords);
  const int folds = options.get<int>("folds");
  requireAtLeast("folds", folds, 2);
  cv::Mat confusion;
  const std::vector<std::string> categories = withSceneTrainer(
      options, folds, [&](training::SceneTrainer& trainer) { confusion = trainer.crossValidate(folds); });
  return py::make_tuple(categories, toPython(confusion));
}

}  // namespace

void bindTrainers(py::module_& module) {
  module.def("train_detector", trainDetector)
      .def("train_scenes", trainScenes)
      .def("cross_validate_scenes", crossValidateScenes);
}

}  // namespace fragsight::python
