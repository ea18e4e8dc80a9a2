#pragma once

#include <pybind11/pybind11.h>

#include <fragsight/codebook.hpp>

#include "passes/core/spec.hpp"

// The engine's results as Python's objects, most of which are named tuples.
namespace fragsight::python {

namespace py = pybind11;

/// The class of that name in the package.
py::object publicClass(const char* name);

/// Bytes that are not UTF-8, as in some files' names, are spelt \xNN.
py::object toPython(const std::string& text);
py::object toPython(double number);
py::object toPython(const cv::Mat& matrix);
py::object toPython(const cv::Rect2f& box);
py::object toPython(const Assignments& assignments);
py::object toPython(const Clustering& clustering);
py::object toPython(const Control& parameter);
py::object toPython(const DeviceInfo& device);
py::object toPython(const PassTime& time);
py::object toPython(const Value& value);

template <typename Item>
py::object toPython(const std::vector<Item>& items) {
  py::list list(items.size());
  for (std::size_t index = 0; index < items.size(); ++index)
    PyList_SET_ITEM(list.ptr(), index, toPython(items[index]).release().ptr());
  return list;
}

using Records = std::vector<Record>;

/// Turns a pipeline's records into the classes that generate.py wrote for its schema.
class ItemMaker {
 public:
  explicit ItemMaker(const Schema& schema);

  [[nodiscard]] py::object one(const Record& record) const;
  /// A frame's result: a list, or the item itself if there is always one.
  [[nodiscard]] py::object all(const Records& records) const;

 private:
  const Schema* schema_;
  py::object type_;
};

}  // namespace fragsight::python
