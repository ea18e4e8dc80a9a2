#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <algorithm>

#include <fragsight/context.hpp>

#include "engine/fail.hpp"

namespace fragsight::python {

namespace py = pybind11;

/// Keyword arguments, whose faults are reported by name.
class Options {
 public:
  explicit Options(py::dict values) : values_(std::move(values)) {}

  [[nodiscard]] py::object operator[](const char* name) const { return values_[name]; }

  template <typename Value>
  [[nodiscard]] Value get(const char* name) const {
    py::detail::make_caster<Value> caster;
    const py::object value = (*this)[name];
    if (!caster.load(value, true)) refuse(name, "help() gives the type that it must have");
    return py::detail::cast_op<Value>(std::move(caster));
  }

  template <typename Value>
  void read(const char* name, Value& target) const {
    target = get<Value>(name);
  }

  /// `names` are in the order of the values.
  template <typename Enum>
  [[nodiscard]] Enum choice(const char* name, const std::vector<std::string>& names) const {
    const py::object value = (*this)[name];
    const auto found = std::ranges::find(names, std::string(py::str(value)));
    if (found != names.end()) return static_cast<Enum>(found - names.begin());
    refuse(name, fmt::format("it must be '{}'", fmt::join(names, "' or '")));
  }

  [[nodiscard]] cv::Size size(const char* name) const {
    const auto [width, height] = get<std::pair<int, int>>(name);
    return {width, height};
  }
  [[nodiscard]] std::optional<int> device() const { return get<std::optional<int>>("device"); }
  [[nodiscard]] Executor executor() const { return choice<Executor>("executor", {"auto", "fragment", "compute"}); }
  [[nodiscard]] bool rgb() const { return choice<bool>("channels", {"bgr", "rgb"}); }
  [[nodiscard]] Cuda cuda() const { return choice<Cuda>("cuda", {"auto", "on", "off"}); }

  /// The bytes of a model, which must be of that class.
  [[nodiscard]] std::string model(const char* type, const char* name = "model") const {
    const py::object model = (*this)[name];
    if (!py::isinstance(model, py::module_::import("fragsight._models").attr(type)))
      refuse(name, fmt::format("it must be a {0}, as {0}.load(path) gives", type));
    return py::bytes(model.attr("_data"));
  }

  [[nodiscard]] bool has(const char* name) const { return values_.contains(name) && !(*this)[name].is_none(); }

  [[noreturn]] void refuse(const char* name, const std::string& cure) const {
    fail(ErrorKind::Argument, "{} is {}; {}", name, std::string(py::repr((*this)[name])), cure);
  }

 private:
  py::dict values_;
};

}  // namespace fragsight::python
