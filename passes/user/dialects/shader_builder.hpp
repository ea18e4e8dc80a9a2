#pragma once

#include "passes/user/dialects/dialects.hpp"
#include "passes/user/preprocessor.hpp"
#include "passes/user/tokens.hpp"

namespace fragsight::user {

/// One file of the user's, with its includes.
struct ShaderText {
  ShaderText(const engine::SourceLines& own, const engine::ShaderFiles& includes, const std::string& folder,
             int version);
  ShaderText(const ShaderText&) = delete;
  ShaderText& operator=(const ShaderText&) = delete;

  /// Whether a line that is compiled has the word.
  [[nodiscard]] bool uses(std::string_view word) const { return words.contains(word); }
  [[nodiscard]] bool defines(const std::string& macro) const { return preprocessor.mayDefine(macro); }
  /// The lines, with variables that start at 0 as in WebGL, on which many shaders rely.
  [[nodiscard]] engine::SourceLines zeroed() const;

  engine::SourceLines macros;  ///< These stand in for what its own version of GLSL would define.
  engine::SourceLines lines;
  Preprocessor preprocessor;
  engine::SourceLines live;  ///< The views below refer to these.
  std::set<std::string_view> words;
  std::set<std::string_view> declared;  ///< These words are declared somewhere, in any scope.
  std::vector<GlobalVariable> variables;
};

/// Collects what a dialect's reader finds.
class ShaderBuilder {
 public:
  /// `version` is that of the dialect's GLSL, for a file that states none.
  ShaderBuilder(const std::string& file, const engine::SourceLines& lines, const engine::ShaderFiles& includes,
                int version);

  [[nodiscard]] const ShaderText& text() const { return text_; }
  [[nodiscard]] const Place& start() const { return start_; }
  [[nodiscard]] Recipe& recipe() { return recipe_; }
  [[nodiscard]] FragmentRecipe& shader() { return shader_; }

  /// Takes the vertex shader from that file, if there is one.
  bool readVertexShader(const std::string& file);
  /// Whether either shader has the word.
  [[nodiscard]] bool uses(std::string_view word) const;
  /// Adds a line above the user's code in both shaders.
  void addLine(const Place& place, std::string code);
  /// Adds the engine's file there.
  void addFile(const std::string& file);
  /// Feeds the uniform if the code uses it, and declares it unless the code does.
  void offer(HostUniform uniform);

  /// Gives the texture's index. The first picture is the frame, and the others are further inputs.
  int addPicture(const Place& place, const std::string& name);
  int addLookup(const Place& place, const std::string& name, const std::filesystem::path& file);
  /// Its texture has that name, or one like it if that is taken. The reference is valid until the next call.
  StepRecipe& addPass(const Place& place, const std::string& name, Format format);

  /// Takes the uniforms that the code declares itself, its inputs and its output. `entry` is the function that runs,
  /// `main` or `mainImage`.
  Recipe finish(std::string_view entry);

 private:
  int addTexture(TextureRecipe texture);
  void takeUniform(const GlobalVariable& variable);
  [[nodiscard]] GlslType typeOf(const GlobalVariable& variable) const;
  [[nodiscard]] std::string shadingFunction(std::string_view entry);
  void chooseRenamedWords();
  [[nodiscard]] engine::SourceLines translated(engine::SourceLines lines) const;
  /// One of the two shaders: `first`, the lines for both, its `own` lines, the user's text if any, and `last`.
  [[nodiscard]] engine::SourceLines whole(engine::SourceLines first, const ShaderText* text, const std::string& own,
                                          const std::string& last) const;

  const engine::ShaderFiles& includes_;
  Place start_;
  int version_;
  ShaderText text_;
  std::optional<ShaderText> vertex_;
  engine::SourceLines engineCode_;  ///< No word of it is renamed.
  engine::SourceLines above_;
  Recipe recipe_;
  FragmentRecipe shader_;
  bool hasFrame_ = false;
};

/// `header` is the JSON in the file's first comment, which starts on that line.
Recipe readIsf(ShaderBuilder& builder, std::string_view header, int line);

/// What a host commonly gives a plain shader under that name and type, if anything.
std::optional<HostUniform> hostUniformFor(const std::string& name, const GlslType& type,
                                          const std::vector<SamplerRecipe>& samplers);

/// Declares Shadertoy's uniforms and channels.
void offerShadertoyUniforms(ShaderBuilder& builder);

}  // namespace fragsight::user
