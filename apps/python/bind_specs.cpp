#include <pybind11/stl.h>

#include <array>

#include "apps/python/bindings.hpp"
#include "apps/python/results.hpp"
#include "passes/catalog.hpp"

namespace fragsight::python {
namespace {

using py::literals::operator""_a;

py::dict describe(const Option& option, const Settings& defaults) {
  constexpr std::array kTypes{"Bool",  "Integer", "Number",       "Choice",     "Path", "Size",
                              "Pairs", "Names",   "NamedNumbers", "NamedBytes", "Model"};
  return py::dict("name"_a = option.name, "type"_a = kTypes.at(static_cast<int>(option.type)),
                  "help"_a = option.helpWithRange(), "choices"_a = option.choices, "optional"_a = option.optional,
                  "live"_a = option.live, "default"_a = toPython(option.get(defaults)));
}

py::dict describe(const Field& field) {
  constexpr std::array kTypes{"Bool",   "Integer", "Number", "Text",         "Box",      "Tuple",
                              "Points", "Rows",    "Matrix", "NamedNumbers", "Textures", "Stages"};
  return py::dict("name"_a = field.name, "type"_a = kTypes.at(static_cast<int>(field.type)), "parts"_a = field.parts,
                  "choices"_a = field.choices, "optional"_a = field.optional);
}

py::dict describe(const Spec& spec) {
  constexpr std::array kHistories{"Never", "Possible", "Objects"};
  py::list options;
  for (const Option& option : spec.options) options.append(describe(option, spec.defaults));
  py::list fields;
  for (const Field& field : spec.schema.fields) fields.append(describe(field));
  py::object model = py::none();
  if (spec.model) model = py::dict("type"_a = spec.model->type, "standard"_a = spec.model->standard);
  const py::dict schema("type"_a = spec.schema.type, "help"_a = spec.schema.help, "fields"_a = fields,
                        "single"_a = spec.schema.layout == Schema::Layout::Single);
  return py::dict("name"_a = spec.name, "help"_a = spec.help, "details"_a = spec.details, "type"_a = spec.type,
                  "base"_a = spec.base, "method"_a = spec.method, "batch_method"_a = spec.batchMethod,
                  "max_batch"_a = spec.maxBatch, "history"_a = kHistories.at(static_cast<int>(spec.history)),
                  "takes_boxes"_a = spec.takesBoxes, "source"_a = spec.source.has_value(), "model"_a = model,
                  "options"_a = options, "schema"_a = schema);
}

}  // namespace

void bindSpecs(py::module_& module) {
  module.def("catalog", [] {
    py::list specs;
    for (const Spec* spec : catalog()) specs.append(describe(*spec));
    return specs;
  });
}

}  // namespace fragsight::python
