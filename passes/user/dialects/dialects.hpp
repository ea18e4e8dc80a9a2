#pragma once

#include "passes/user/recipe.hpp"

// This folder runs shaders that were written for other hosts. A reader for each dialect fills a `ShaderBuilder`, which
// brings the code to GLSL 4.50 line for line and makes a `Recipe` of it. fragment_steps.cpp draws it.
// docs/existing-shaders.md describes the dialects.
namespace fragsight::user {

/// A uniform whose value is the host's to give.
struct HostUniform {
  enum class Source {
    Time,
    TimeDelta,
    FrameRate,
    FrameIndex,
    PassIndex,
    Date,
    Resolution,
    TexelSize,
    Pointer,      ///< It is the mouse's place in pixels.
    UnitPointer,  ///< It is the same from 0 to 1.
    Drag,         ///< It is Shadertoy's `iMouse`.
    PictureSizes,
    PictureTimes,
    SampleRate,
  };

  std::string name;
  GlslType type;
  Source source;
  std::vector<int> textures{};  ///< `PictureSizes` is of these, and 0 for each that is negative.

  [[nodiscard]] bool isFrom(auto... sources) const { return ((source == sources) || ...); }
  [[nodiscard]] bool followsTime() const { return isFrom(Source::Time, Source::Date, Source::PictureTimes); }
  [[nodiscard]] bool followsMouse() const { return isFrom(Source::Pointer, Source::UnitPointer, Source::Drag); }
};

struct SamplerRecipe {
  std::string name;
  int texture;
};

/// Its names are as the user typed them, and `spelled` gives those in the code.
struct FragmentRecipe {
  engine::SourceLines vertex;
  engine::SourceLines fragment;  ///< It defines `fragsightShade`, which returns the fragment's colour.
  std::vector<HostUniform> hostUniforms;
  std::vector<SamplerRecipe> samplers;
  std::vector<std::string> withoutDefault;     ///< These parameters are 0 only because the file says nothing.
  std::set<std::string, std::less<>> renamed;  ///< GLSL 4.50 has taken these words, or the engine has.
  ShaderFilter filter = ShaderFilter::Linear;
  ShaderWrap wrap = ShaderWrap::Clamp;

  [[nodiscard]] std::string spelled(std::string_view word) const;
  /// A compiler's message, with the words as they were typed.
  [[nodiscard]] std::string asTyped(std::string message) const;
  /// Throws if the uniform is one of `hostUniforms`, and says how else to change it.
  void requireNotFed(std::string_view uniform) const;
};

/// Empty if the file is none of these, but a pipeline. `lines` are those of `text`.
std::optional<Recipe> parseDialect(const std::string& file, std::string_view text, const engine::SourceLines& lines,
                                   const engine::ShaderFiles& includes);

/// One sentence that names the uniforms to which nothing has given a value, or none.
std::vector<std::string> unsetUniformsNote(const Recipe& recipe, const ShaderOptions& options);

}  // namespace fragsight::user
