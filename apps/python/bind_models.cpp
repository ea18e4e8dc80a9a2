#include <fragsight/face_detector.hpp>
#include <fragsight/hog_model.hpp>
#include <fragsight/scene_classifier.hpp>

#include "apps/python/arrays.hpp"
#include "apps/python/bindings.hpp"
#include "apps/python/options.hpp"
#include "apps/python/results.hpp"
#include "passes/common/model_file.hpp"
#include "passes/common/whole_file.hpp"

namespace fragsight::python {
namespace {

/// The file's bytes, once they have proved to be such a model.
template <typename Model>
py::bytes checkedModelFile(const std::filesystem::path& path) {
  return loadModel(path, [](const std::string& bytes) {
    Model::fromBytes(bytes);
    return bytes;
  });
}

py::bytes hogModelFromOpenCv(py::handle coefficients, const py::dict& keywords) {
  const Options options(keywords);
  const ArrayView row = viewOf(coefficients, Content::Rows, "coefficients");
  const cv::Size block = options.size("block");
  const HogGeometry geometry{.window = options.size("window"),
                             .cell = options.size("cell"),
                             .block = block,
                             .stride = options.size("stride"),
                             .bins = options.get<int>("bins"),
                             .sigma = (static_cast<float>(block.width) + block.height) / 8,  // As OpenCV chooses it.
                             .gamma = options.get<bool>("gamma")};
  HogModel model = HogModel::fromOpenCv({row.values.ptr<float>(), row.values.total()}, geometry);
  if (const auto box = options.get<std::optional<std::array<float, 4>>>("object"))
    model.object = {(*box)[0], (*box)[1], (*box)[2], (*box)[3]};
  return model.toBytes();
}

py::tuple describeHogModel(const py::bytes& bytes) {
  const HogModel model = HogModel::fromBytes(bytes);
  return py::make_tuple(py::make_tuple(model.geometry.window.width, model.geometry.window.height),
                        toPython(model.object), model.threshold, model.className,
                        model.minSize.value_or(model.object.height));
}

}  // namespace

void bindModels(py::module_& module) {
  using Path = std::filesystem::path;
  module.def("shipped_model", [](const std::string& name) { return py::bytes(shippedModel(name)); })
      .def("load_hog_model", [](const Path& path) { return py::bytes(HogModel::load(path).toBytes()); })
      .def("load_face_model", checkedModelFile<FaceModel>)
      .def("load_scene_model", checkedModelFile<SceneModel>)
      .def("write_model", [](const Path& path, const py::bytes& bytes) { writeWholeFile(path, bytes); })
      .def("hog_model_from_opencv", hogModelFromOpenCv)
      .def("describe_hog_model", describeHogModel)
      .def("face_model_threshold", [](const py::bytes& bytes) { return FaceModel::fromBytes(bytes).threshold(); })
      .def("scene_model_categories",
           [](const py::bytes& bytes) { return toPython(SceneModel::fromBytes(bytes).categories()); });
}

}  // namespace fragsight::python
