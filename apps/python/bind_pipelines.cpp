#include "apps/python/bindings.hpp"
#include "apps/python/pipeline.hpp"
#include "apps/python/process.hpp"
#include "passes/common/model_bytes.hpp"
#include "passes/user/files.hpp"

namespace fragsight::python {
namespace {

/// The engine's options, with those filled in that several kinds have.
template <typename Settings>
Settings sharedSettings(const Options& options) {
  Settings settings;
  if constexpr (requires { settings.executor; }) settings.executor = options.executor();
  if constexpr (requires { settings.cuda; }) settings.cuda = options.cuda();
  if constexpr (requires { settings.timePasses; }) options.read("time_passes", settings.timePasses);
  if constexpr (requires { settings.framesInFlight; }) options.read("frames_in_flight", settings.framesInFlight);
  if constexpr (requires { settings.threshold; }) options.read("threshold", settings.threshold);
  if constexpr (requires { settings.deviceBytes; }) options.read("device_bytes", settings.deviceBytes);
  if constexpr (requires { settings.scaleStep; }) {
    options.read("min_size", settings.minSize);
    options.read("max_size", settings.maxSize);
    options.read("scale_step", settings.scaleStep);
  }
  return settings;
}

template <typename Kind, typename... Arguments>
std::unique_ptr<Pipeline> lazily(const Options& options, Content input, const Arguments&... arguments) {
  return std::make_unique<Pipeline>(options, input, [=](const Context& context) -> Pipeline::Engine {
    return std::make_unique<Kind>(context, arguments...);
  });
}

std::unique_ptr<Pipeline> makeDetector(const py::dict& keywords) {
  const Options options(keywords);
  auto settings = sharedSettings<DetectorOptions>(options);
  if (options.has("padding")) settings.padding = options.size("padding");
  options.read("suppress", settings.suppress);
  options.read("overlap", settings.overlap);
  options.read("max_detections", settings.maxDetections);
  return lazily<Detector>(options, Content::Bytes, decodeHogModel(options.model("HogModel")), settings);
}

std::unique_ptr<Pipeline> makeFaceDetector(const py::dict& keywords) {
  const Options options(keywords);
  auto settings = sharedSettings<FaceOptions>(options);
  options.read("stride", settings.stride);
  options.read("max_faces", settings.maxFaces);
  return lazily<FaceDetector>(options, Content::Bytes, decodeFaceModel(options.model("FaceModel")), settings);
}

std::unique_ptr<Pipeline> makeLimbFinder(const py::dict& keywords) {
  const Options options(keywords);
  auto settings = sharedSettings<LimbOptions>(options);
  for (const auto& [length, width] : options.get<std::vector<std::pair<float, float>>>("sizes"))
    settings.sizes.push_back({length, width});
  options.read("angles", settings.angles);
  options.read("separation", settings.separation);
  options.read("max_limbs", settings.maxLimbs);
  return lazily<LimbFinder>(options, Content::Bytes, settings);
}

std::unique_ptr<Pipeline> makeTracker(const py::dict& keywords) {
  const Options options(keywords);
  auto settings = sharedSettings<TrackerOptions>(options);
  options.read("classifiers", settings.classifiers);
  options.read("selectors", settings.selectors);
  options.read("features", settings.features);
  options.read("samples", settings.samples);
  options.read("seed", settings.seed);
  if (options.choice<bool>("keypoints", {"hessian", "sift"})) settings.keypoints = siftKeypoints;
  return lazily<Tracker>(options, Content::Bytes, settings);
}

std::unique_ptr<Pipeline> makeSceneClassifier(const py::dict& keywords) {
  const Options options(keywords);
  return lazily<SceneClassifier>(options, Content::Bytes, decodeSceneModel(options.model("SceneModel")),
                                 sharedSettings<SceneOptions>(options));
}

std::unique_ptr<Pipeline> makeConvolver(const py::dict& keywords) {
  const Options options(keywords);
  auto settings = sharedSettings<ConvolverOptions>(options);
  settings.border = options.choice<Border>("border", {"reflect", "replicate", "zero"});
  std::vector<cv::Mat> kernels;
  for (const py::handle kernel : options["kernels"])
    kernels.push_back(viewOf(kernel, Content::Rows, "a kernel in the list").values.clone());
  return lazily<Convolver>(options, Content::Numbers, kernels, settings);
}

std::unique_ptr<Pipeline> makeCodebook(const py::dict& keywords) {
  const Options options(keywords);
  return lazily<Codebook>(options, Content::Rows, viewOf(options["words"], Content::Rows, "words").values.clone(),
                          sharedSettings<CodebookOptions>(options));
}

py::dict readShaderFiles(const std::filesystem::path& file) {
  user::Files files;
  files.readRecipe(file);
  py::dict contents;
  for (const auto& [path, bytes] : files.contents()) contents[py::bytes(path)] = py::bytes(bytes);
  return contents;
}

py::tuple makeShaderPipeline(const py::dict& keywords) {
  const Options options(keywords);
  auto settings = sharedSettings<ShaderOptions>(options);
  options.read("parameters", settings.parameters);
  options.read("outputs", settings.outputs);
  const user::Recipe recipe =
      user::Files(options.get<user::Files::Contents>("_files")).readRecipe(options.get<std::filesystem::path>("file"));
  std::vector<ShaderParameter> parameters = recipe.parameters;
  for (const auto& [name, value] : settings.parameters) user::setParameter(parameters, name, value);
  const auto make = [=](const Context& context) -> Pipeline::Engine {
    const engine::Device::Scope scope(deviceOf(context));
    return std::make_unique<user::Pipeline>(context, recipe, settings);
  };
  return py::make_tuple(std::make_unique<Pipeline>(options, Content::BytesOrFloats, make, parameters),
                        toPython(parameters), recipe.outputsFor(settings.outputs));
}

py::object clusterRows(const py::dict& keywords) {
  const Options options(keywords);
  const ArrayView points = viewOf(options["points"], Content::Rows, "points");
  const KMeansOptions settings{.search = sharedSettings<CodebookOptions>(options),
                               .iterations = options.get<int>("iterations"),
                               .tolerance = options.get<double>("tolerance"),
                               .seed = options.get<std::uint32_t>("seed"),
                               .checkpoint = stopIfInterrupted};
  const int clusters = options.get<int>("clusters");
  const std::optional<int> device = options.device();
  Clustering clustering;
  withoutGil([&] { clustering = kMeans(Context::headless(device), points.values, clusters, settings); });
  return toPython(clustering);
}

py::object allDevices() {
  std::vector<DeviceInfo> devices;
  withoutGil([&] { devices = listDevices(); });
  return toPython(devices);
}

}  // namespace

void bindPipelines(py::module_& module) {
  py::class_<Pipeline>(module, "Pipeline", py::module_local())
      .def("open", &Pipeline::open)
      .def("close", &Pipeline::close)
      .def("run", &Pipeline::run)
      .def("run_all", &Pipeline::runAll)
      .def("submit", &Pipeline::submit)
      .def("collect", &Pipeline::collect)
      .def("in_flight", &Pipeline::inFlight)
      .def("set", &Pipeline::set)
      .def("reset", &Pipeline::reset)
      .def("add", &Pipeline::add)
      .def("remove", &Pipeline::remove)
      .def("objects", &Pipeline::objects)
      .def("uses_cuda", &Pipeline::usesCuda)
      .def("pass_times", &Pipeline::passTimes)
      .def("texture_names", &Pipeline::textureNames)
      .def("texture", &Pipeline::texture);
  module.def("detector", makeDetector)
      .def("face_detector", makeFaceDetector)
      .def("limb_finder", makeLimbFinder)
      .def("tracker", makeTracker)
      .def("scene_classifier", makeSceneClassifier)
      .def("convolver", makeConvolver)
      .def("codebook", makeCodebook)
      .def("read_shader_files", readShaderFiles)
      .def("shader_pipeline", makeShaderPipeline)
      .def("k_means", clusterRows)
      .def("list_devices", allDevices);
}

}  // namespace fragsight::python
