#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fragsight::engine {

/// Gives a GLSL file's text by its path, or nothing if there is no such file.
using ShaderFiles = std::function<std::optional<std::string>(const std::string& path)>;

struct SourceLine {
  std::string file;
  int number = 0;
  std::string code{};     ///< With its comments blanked, so that no directive or name is found inside one.
  std::string comment{};  ///< What follows `//`.
};
using SourceLines = std::vector<SourceLine>;

SourceLines linesOf(const std::string& file, std::string_view text);

bool isWordCharacter(char character);
/// The word with which the code starts, or else its first character.
std::string_view firstToken(std::string_view code);
/// For `#  include "a"` that is `include`. Empty unless the line is the preprocessor's.
std::string_view preprocessorWord(std::string_view code);

/// Takes the `#extension` lines out of the code, since GLSL allows them only before all declarations. One that stood
/// under a condition has lost it, so it is enabled and no longer required.
SourceLines takeExtensions(SourceLines& code);

/// Puts files in place of `#include "path"`, which is looked for beside the including file, then from the root.
/// A file takes effect once, however often it is included.
class Includer {
 public:
  static constexpr std::size_t kMaxDepth = 32;
  /// Over all calls, since files that each include the next one twice grow without bound.
  static constexpr std::size_t kMaxLines = 100'000;
  static constexpr std::size_t kMaxBytes = 4'000'000;

  explicit Includer(ShaderFiles files, std::string root = {}) : files_(std::move(files)), root_(std::move(root)) {}

  SourceLines expand(const std::string& path);
  SourceLines expand(const SourceLines& lines);

 private:
  void addLines(const SourceLines& lines, SourceLines& expanded);
  void addFile(const std::string& path, std::string_view text, SourceLines& expanded);
  void include(const SourceLine& line, SourceLines& expanded);

  ShaderFiles files_;
  std::string root_;
  std::vector<const SourceLine*> open_;  ///< The includes that are being followed, outermost first.
  std::size_t lines_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace fragsight::engine
