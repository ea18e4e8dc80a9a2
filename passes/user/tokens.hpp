#pragma once

#include <vector>

#include "engine/source_lines.hpp"
#include "passes/user/directive.hpp"

// As much of GLSL's grammar as finds what a file declares. The driver's compiler judges the rest.
namespace fragsight::user {

/// It refers to its line, which must stay where it is.
struct Token {
  std::string_view text;
  const engine::SourceLine* line;
};

inline Place placeOf(const engine::SourceLine& line) { return {line.file, line.number}; }

/// Whether the word is among those, each of which stands between spaces.
bool lists(std::string_view words, std::string_view word);

/// Words, and every other character that is not blank.
std::vector<Token> tokensOf(const engine::SourceLines& lines);

/// The same, without the preprocessor's lines.
std::vector<Token> codeTokensOf(const engine::SourceLines& lines);

bool mentions(const engine::SourceLines& lines, std::string_view word);

/// One variable outside all functions that is `uniform`, `in`, `varying` or `out`.
struct GlobalVariable {
  std::vector<Token> qualifiers;  ///< They are all that stands before the type.
  std::string_view storage;
  std::string_view type;  ///< For a block this is the block's name.
  Token name;
  bool isBlock = false;
  std::optional<std::string> length{};  ///< An array has this between its brackets.
  std::string initialiser{};
};

std::vector<GlobalVariable> globalVariables(const engine::SourceLines& lines);

/// Makes it a plain variable in `lines`. It was found in `scanned`, of which those are a copy.
void dropQualifiers(const GlobalVariable& variable, const engine::SourceLines& scanned, engine::SourceLines& lines);

}  // namespace fragsight::user
