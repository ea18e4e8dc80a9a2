#pragma once

#include <pybind11/pybind11.h>

namespace fragsight::python {

void bindModels(pybind11::module_& module);
void bindPipelines(pybind11::module_& module);
void bindTrainers(pybind11::module_& module);

}  // namespace fragsight::python
