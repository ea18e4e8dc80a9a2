#pragma once

#include <pybind11/pybind11.h>

// This folder is the extension behind the Python package in fragsight/. bind_pipelines.cpp binds every pipeline of the
// catalogue through its spec, and generate.py writes their Python classes from what bind_specs.cpp tells it. Each
// pipeline is `Lazy`: its first call takes a `Session`, which is a GL context on a thread of its own.
namespace fragsight::python {

void bindFollowing(pybind11::module_& module);
void bindModels(pybind11::module_& module);
void bindNetworks(pybind11::module_& module);
void bindNumerics(pybind11::module_& module);
void bindPipelines(pybind11::module_& module);
void bindSharing(pybind11::module_& module);
void bindSpecs(pybind11::module_& module);
void bindTrainers(pybind11::module_& module);

}  // namespace fragsight::python
