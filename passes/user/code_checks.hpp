#pragma once

#include "engine/host_state.hpp"
#include "passes/user/preprocessor.hpp"
#include "passes/user/recipe.hpp"

// The mistakes in a pipeline's GLSL that a driver would report badly, in the engine's files, or under one executor
// only.
namespace fragsight::user {

constexpr std::size_t kMaxInputs = engine::kTextureUnits;

bool isDirective(const engine::SourceLine& line);

/// Throws if a uniform cannot have that name.
void requireGlslName(const Place& place, const std::string& name);

/// Takes one pass's lines, or the shared ones, and drops those that are there for an editor's sake.
engine::SourceLines checkedCode(engine::SourceLines lines, Preprocessor& macros);

void requireAscii(const engine::SourceLines& lines);
void requireClosedConditions(const engine::SourceLines& lines);

/// Throws unless each pass has a function `pass` that suits its format.
void requirePassFunctions(const Recipe& recipe);

/// A driver's message, without its lists of the functions that a wrong call may have meant.
std::string withoutCandidates(const std::string& message);

/// Lines to add to the driver's `message` about a pass that does not compile, where its cause can be told.
std::string compileHints(const Recipe& recipe, const StepRecipe& step, std::string_view message);

}  // namespace fragsight::user
