#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/source_lines.hpp"

namespace fragsight::engine {

/// The files under shaders/, as they were when the library was built.
std::optional<std::string> embeddedShader(const std::string& path);

class Defines {
 public:
  Defines& set(std::string_view name, int value);
  Defines& set(std::string_view name, float value);
  Defines& set(std::string_view name, std::string_view text);
  /// An initialiser for an array of `vec4`.
  Defines& vectors(std::string_view name, std::span<const float> values);
  Defines& flag(std::string_view name, bool on) { return set(name, on ? 1 : 0); }

  /// Defines the macro `name(index, statement)`, which repeats the statement with `index` a constant from 0 up to
  /// `count`. GLSL cannot demand that a loop be unrolled, and a variable index takes arrays out of registers.
  Defines& unroll(std::string_view name, int count);
  /// Defines that macro as a plain loop. The turns then share no values, and so need fewer registers.
  Defines& loop(std::string_view name, int count);

  [[nodiscard]] const std::vector<std::string>& lines() const { return lines_; }

 private:
  std::vector<std::string> lines_;
};

/// One shader's whole text, which remembers where each line came from.
class ShaderSource {
 public:
  /// Joins `paths`, with their includes, after the version and the defines.
  ShaderSource(const ShaderFiles& files, const Defines& defines, const std::vector<std::string>& paths);
  void append(const SourceLines& lines);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// Whether the name occurs as a whole word outside comments.
  [[nodiscard]] bool mentions(std::string_view name) const;
  /// Rewrites a driver's log so that each message starts with the author's file and line, and quotes that line.
  [[nodiscard]] std::string explain(const std::string& log) const;

 private:
  SourceLines lines_;
  std::string text_;
};

}  // namespace fragsight::engine
