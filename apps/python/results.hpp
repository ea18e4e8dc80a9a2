#pragma once

#include <pybind11/pybind11.h>

#include <fragsight/codebook.hpp>
#include <fragsight/detector.hpp>
#include <fragsight/face_detector.hpp>
#include <fragsight/limb_finder.hpp>
#include <fragsight/scene_classifier.hpp>
#include <fragsight/shader_pipeline.hpp>
#include <fragsight/tracker.hpp>

// The engine's results as the named tuples of fragsight/_results.py.
namespace fragsight::python {

namespace py = pybind11;

/// Bytes that are not UTF-8, as in some files' names, are spelt \xNN.
py::object toPython(const std::string& text);
py::object toPython(const cv::Mat& matrix);
py::object toPython(const cv::Rect2f& box);
py::object toPython(const Assignments& assignments);
py::object toPython(const Clustering& clustering);
py::object toPython(const Detection& detection);
py::object toPython(const DeviceInfo& device);
py::object toPython(const Face& face);
py::object toPython(const Limb& limb);
py::object toPython(const PassTime& time);
py::object toPython(const Scene& scene);
py::object toPython(const ShaderParameter& parameter);
py::object toPython(const ShaderPipeline::Textures& textures);
py::object toPython(const Track& track);

template <typename Item>
py::object toPython(const std::vector<Item>& items) {
  py::list list(items.size());
  for (std::size_t index = 0; index < items.size(); ++index)
    PyList_SET_ITEM(list.ptr(), index, toPython(items[index]).release().ptr());
  return list;
}

}  // namespace fragsight::python
