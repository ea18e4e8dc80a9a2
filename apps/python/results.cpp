#include "apps/python/results.hpp"

#include <pybind11/stl.h>

#include "apps/python/arrays.hpp"

namespace fragsight::python {
namespace {

py::object checked(PyObject* made) {
  if (made == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(made);
}

/// Filling a named tuple here is several times as fast as calling its constructor.
template <typename FieldAt>
py::object filled(py::handle named, std::size_t size, FieldAt fieldAt) {
  auto* type = reinterpret_cast<PyTypeObject*>(named.ptr());
  py::object tuple = checked(type->tp_alloc(type, static_cast<py::ssize_t>(size)));
  PyObject_GC_UnTrack(tuple.ptr());  // No field leads back to it, so the collector need never visit.
  for (std::size_t index = 0; index < size; ++index)
    PyTuple_SET_ITEM(tuple.ptr(), index, fieldAt(index).release().ptr());
  return tuple;
}

py::object boxOf(const Numbers& numbers) {
  // A static's initialiser would hold a lock while the import may wait for the GIL.
  static py::handle type;
  if (!type) type = publicClass("Box").release();
  return filled(type, numbers.size(), [&](std::size_t index) { return py::float_(numbers[index]); });
}

template <typename Number>
py::object copyOf(const std::vector<Number>& values) {
  return py::array_t<Number>(std::ssize(values), values.data());
}

template <typename Number>
py::object rowsOf(const Numbers& numbers, py::ssize_t columns) {
  py::array_t<Number> rows({std::ssize(numbers) / columns, columns});
  std::ranges::copy(numbers, rows.mutable_data());
  return rows;
}

py::object fieldOf(const Field& field, const Value& value) {
  const Field::Type type = field.type;
  const auto* numbers = std::get_if<Numbers>(&value);
  if (numbers == nullptr) return toPython(value);
  if (type == Field::Type::Box) return boxOf(*numbers);
  if (type == Field::Type::Points) return rowsOf<float>(*numbers, 2);
  if (type == Field::Type::Rows) return rowsOf<float>(*numbers, static_cast<py::ssize_t>(field.rowLength));
  return type == Field::Type::Matrix ? rowsOf<double>(*numbers, 3) : toPython(value);
}

/// Converts each alternative of `Value`.
struct ValueToPython {
  py::object operator()(const auto& plain) const { return py::cast(plain); }
  py::object operator()(const std::string& text) const { return toPython(text); }
  py::object operator()(const Numbers& numbers) const { return py::tuple(toPython(numbers)); }
  py::object operator()(const NamedNumbers& numbers) const {
    py::dict dict;
    for (const auto& [name, number] : numbers) dict[toPython(name)] = number;
    return dict;
  }
  py::object operator()(const NamedBytes& files) const {
    py::dict dict;
    for (const auto& [name, bytes] : files) dict[py::bytes(name)] = py::bytes(bytes);
    return dict;
  }
  py::object operator()(const TextureValues& textures) const {
    py::dict dict;
    for (const TextureValue& texture : textures) dict[toPython(texture.name)] = arrayOf(texture.texels);
    return dict;
  }
  py::object operator()(const StageValues& stages) const {
    py::dict dict;
    for (const StageValue& stage : stages)
      dict[toPython(stage.name)] =
          ItemMaker(*stage.schema).all(stage.schema->records(*stage.result, Schema::Purpose::Program));
    return dict;
  }
};

}  // namespace

py::object publicClass(const char* name) { return py::module_::import("fragsight").attr(name); }

py::object toPython(const std::string& text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

py::object toPython(double number) { return py::float_(number); }
py::object toPython(const cv::Mat& matrix) { return arrayOf(matrix); }
py::object toPython(const cv::Rect2f& box) { return boxOf({box.x, box.y, box.width, box.height}); }
py::object toPython(const PassTime& time) { return py::make_tuple(time.name, time.milliseconds); }
py::object toPython(const Value& value) { return std::visit(ValueToPython(), value); }

py::object toPython(const Assignments& assignments) {
  return publicClass("Assignments")(copyOf(assignments.words), copyOf(assignments.squaredDistances));
}

py::object toPython(const Clustering& clustering) {
  return publicClass("Clustering")(arrayOf(clustering.centres), copyOf(clustering.labels),
                                   copyOf(clustering.objectives));
}

py::object toPython(const Control& parameter) {
  constexpr std::array kTypes{"bool", "int", "float"};
  return publicClass("ShaderParameter")(parameter.name, kTypes.at(static_cast<int>(parameter.type)), parameter.value,
                                        parameter.defaultValue, parameter.range.lowest, parameter.range.highest,
                                        toPython(parameter.help));
}

py::object toPython(const DeviceInfo& device) {
  return publicClass("DeviceInfo")(device.index, toPython(device.name), toPython(device.vendor),
                                   toPython(device.version), device.software, device.problem);
}

ItemMaker::ItemMaker(const Schema& schema) : schema_(&schema) {
  if (!schema.type.empty()) type_ = publicClass(schema.type.c_str());
}

py::object ItemMaker::one(const Record& record) const {
  const auto fieldAt = [&](std::size_t index) { return fieldOf(schema_->fields[index], record[index]); };
  if (type_) return filled(type_, record.size(), fieldAt);
  const py::object first = fieldAt(0);
  // What a shader's stages find goes beside its textures.
  if (std::holds_alternative<StageValues>(record.back())) first.attr("update")(fieldAt(record.size() - 1));
  return first;
}

py::object ItemMaker::all(const Records& records) const {
  if (schema_->layout == Schema::Layout::Single) return one(records.front());
  py::list list(records.size());
  for (std::size_t index = 0; index < records.size(); ++index)
    PyList_SET_ITEM(list.ptr(), index, one(records[index]).release().ptr());
  return list;
}

}  // namespace fragsight::python
