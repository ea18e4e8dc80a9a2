#pragma once

#include <stdexcept>
#include <string>

#include <fragsight/export.hpp>

namespace fragsight {

/// An ErrorKind classifies an `Error` by its cause.
enum class ErrorKind {
  Device,       ///< The driver or the device is missing or too old, or the context cannot be used from here.
  OutOfMemory,  ///< The device refused an allocation.
  Shader,       ///< GLSL does not compile, or a pass was run with the wrong inputs.
  Argument,     ///< An option is out of range, an image is unusable, or a call came out of turn.
  Model,        ///< A model is damaged, is of another kind, or comes from a newer version.
  File,         ///< A file cannot be read or written.
};

/// Every failure in fragsight is thrown as an Error. Its `what()` names the cause and, where there is one, the cure.
class FRAGSIGHT_EXPORT Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace fragsight
