#pragma once

#include <set>
#include <span>
#include <string>

#include <fragsight/pass.hpp>

#include "engine/program.hpp"

namespace fragsight {

/// A user's GLSL with its included files read, in the form that the engine takes.
class UserCode {
 public:
  explicit UserCode(const ShaderCode& code);

  /// Returns the file's name without its folder, by which messages call the shader.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const engine::Defines& defines() const { return defines_; }
  [[nodiscard]] const engine::SourceLines& lines() const { return lines_; }

  /// Throws for an argument that no `uniform` declaration names. The engine alone accepts any word of the source, as it
  /// cannot tell a wrong name from a uniform that the compiler has removed.
  void requireDeclared(std::span<const engine::Argument> arguments) const;

 private:
  void findUniformWords();

  std::string name_;
  engine::Defines defines_;
  engine::SourceLines lines_;
  std::set<std::string, std::less<>> uniformWords_;
  bool macrosMayDeclare_ = false;  ///< If so, only the compiler knows the names.
};

}  // namespace fragsight
