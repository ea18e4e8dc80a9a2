#pragma once

#include <stdexcept>
#include <string>

namespace fragsight {

enum class ErrorKind {
  Device,       ///< No driver, no such device, OpenGL too old, or the context cannot be used from here.
  OutOfMemory,  ///< The device refused an allocation.
  Shader,       ///< GLSL that does not compile, or a pass run with the wrong inputs.
  Argument,     ///< An option out of range, an unusable image, or a call out of turn.
  Model,        ///< A damaged model, one of another kind, or one from a newer version.
  File,         ///< A file that cannot be read or written.
};

/// What fragsight throws. `what()` names the cause and, where there is one, the cure.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace fragsight
