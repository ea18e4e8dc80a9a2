#include "apps/python/results.hpp"

#include <pybind11/stl.h>

#include <array>

#include "apps/python/arrays.hpp"

namespace fragsight::python {
namespace {

py::object fieldOf(float number) { return py::float_(number); }
py::object fieldOf(py::object object) { return object; }
template <typename Value>
requires(!std::is_base_of_v<py::object, Value>) py::object fieldOf(const Value& value) { return py::cast(value); }

/// `tuple` is new, or null if it could not be made.
template <typename... Fields>
py::object filled(PyObject* tuple, Fields&&... fields) {
  if (tuple == nullptr) throw py::error_already_set();
  auto held = py::reinterpret_steal<py::object>(tuple);
  PyObject_GC_UnTrack(tuple);  // No field can lead back to it, so the collector need never visit.
  PyObject** slot = PySequence_Fast_ITEMS(tuple);
  ((*slot++ = fieldOf(std::forward<Fields>(fields)).release().ptr()), ...);
  return held;
}

/// One class of named tuple. Filling it here is several times as fast as calling its constructor.
class Record {
 public:
  explicit constexpr Record(const char* name) : name_(name) {}

  template <typename... Fields>
  py::object operator()(Fields&&... fields) {
    if (!type_) type_ = py::object(py::module_::import("fragsight._results").attr(name_)).release();
    auto* type = reinterpret_cast<PyTypeObject*>(type_.ptr());
    return filled(type->tp_alloc(type, sizeof...(Fields)), std::forward<Fields>(fields)...);
  }

 private:
  const char* name_;
  py::handle type_;
};

template <typename Value>
py::object copyOf(const std::vector<Value>& values) {
  return py::array_t<Value>(std::ssize(values), values.data());
}

py::object copyOf(std::span<const cv::Point2f> points) {
  return py::array_t<float>({std::ssize(points), py::ssize_t{2}}, reinterpret_cast<const float*>(points.data()));
}

}  // namespace

py::object toPython(const std::string& text) { return py::bytes(text).attr("decode")("utf-8", "backslashreplace"); }

py::object toPython(const cv::Mat& matrix) { return arrayOf(matrix); }

py::object toPython(const cv::Rect2f& box) {
  static Record record("Box");
  return record(box.x, box.y, box.width, box.height);
}

py::object toPython(const Assignments& assignments) {
  static Record record("Assignments");
  return record(copyOf(assignments.words), copyOf(assignments.squaredDistances));
}

py::object toPython(const Clustering& clustering) {
  static Record record("Clustering");
  return record(arrayOf(clustering.centres), copyOf(clustering.labels), copyOf(clustering.objectives));
}

py::object toPython(const Detection& detection) {
  static Record record("Detection");
  return record(toPython(detection.box), detection.score);
}

py::object toPython(const DeviceInfo& device) {
  static Record record("DeviceInfo");
  return record(device.index, toPython(device.name), toPython(device.vendor), toPython(device.version), device.software,
                device.problem);
}

py::object toPython(const Face& face) {
  static Record record("Face");
  return record(toPython(face.box), face.score, face.yaw, face.roll, face.pitch);
}

py::object toPython(const Limb& limb) {
  static Record record("Limb");
  return record(filled(PyTuple_New(4), limb.from.x, limb.from.y, limb.to.x, limb.to.y), limb.width, limb.angle,
                limb.score, limb.dark);
}

py::object toPython(const PassTime& time) { return py::make_tuple(time.name, time.milliseconds); }

py::object toPython(const Scene& scene) { return py::make_tuple(scene.label, scene.scores); }

py::object toPython(const ShaderParameter& parameter) {
  static Record record("ShaderParameter");
  constexpr std::array kTypes{"float", "int", "bool"};
  return record(parameter.name, kTypes.at(static_cast<int>(parameter.type)), parameter.value, parameter.defaultValue,
                parameter.lowest, parameter.highest, toPython(parameter.description));
}

py::object toPython(const ShaderPipeline::Textures& textures) {
  py::dict arrays;
  for (const auto& [name, texels] : textures) arrays[name.c_str()] = arrayOf(texels);
  return arrays;
}

py::object toPython(const Track& track) {
  static Record record("Track");
  return record(track.id, py::str(track.state == TrackState::Lost ? "lost" : "tracking"), track.confidence,
                copyOf(std::span(track.quad)), toPython(track.box), py::array_t<double>({3, 3}, track.homography.val),
                copyOf(std::span(track.keypoints)));
}

}  // namespace fragsight::python
