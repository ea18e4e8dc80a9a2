#include "passes/user/code_checks.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <sstream>

#include "engine/format.hpp"
#include "passes/user/tokens.hpp"

namespace fragsight::user {
namespace {

using engine::SourceLine;
using engine::SourceLines;

/// GLSL's keywords that someone might take for a name, and what the engine declares or calls.
constexpr std::string_view kTakenNames =
    " active asm attribute bool break buffer case cast centroid class coherent common const continue default discard "
    "do double else enum extern external false filter fixed flat float for goto half if in inline inout input int "
    "interface invariant layout long namespace out output partition patch precise precision public readonly resource "
    "restrict return sample shared short sizeof smooth static struct switch template this true typedef uint uniform "
    "union unsigned using varying void volatile while writeonly "
    "Image IImage UImage bilinear frameIndex iteration iterationCount main pass read targetSize any greaterThanEqual ";

struct Refusal {
  std::string_view words;  ///< Each between spaces.
  const char* cure;
};
constexpr std::array<Refusal, 7> kRefusals{{
    {" uniform ", "declare a number with //!param and a texture with //!input"},
    {" buffer ", "give the data as a //!lookup or as another pass's result"},
    {" main ", "write vec4 pass(ivec2 p), which returns texel p"},
    {" discard ", "return a value for every texel"},
    {" textureSize ", "an input's size is NAME.size"},
    {" dFdx dFdxCoarse dFdxFine dFdy dFdyCoarse dFdyFine fwidth fwidthCoarse fwidthFine ",
     "read the neighbours and subtract them"},
    {" shared groupMemoryBarrier memoryBarrierShared ", "texels share nothing, so put the result in an earlier pass"},
}};

/// Null for a word that a pass may use.
const char* cureFor(std::string_view word) {
  if (word.starts_with("gl_")) return "a pass knows its place from the argument of pass(ivec2 p)";
  if (word.size() < 2) return nullptr;
  const auto* refusal = std::ranges::find_if(kRefusals, [word](const Refusal& one) { return lists(one.words, word); });
  return refusal == kRefusals.end() ? nullptr : refusal->cure;
}

bool isForEditors(const SourceLine& line) {
  const std::string_view word = engine::preprocessorWord(line.code);
  return word == "version" || word == "line" || (word == "extension" && line.code.find("include") != std::string::npos);
}

struct Signature {
  const SourceLine* line;
  std::string_view result;
  std::string_view name;
  bool takesTexel;
};

std::vector<Signature> functionsOf(const SourceLines& lines) {
  std::vector<Token> tokens = tokensOf(lines);
  std::erase_if(
      tokens, [](const Token& token) { return token.text == "const" || token.text == "in" || token.text == "highp"; });
  const auto text = [&](std::size_t at) { return at < tokens.size() ? tokens[at].text : ""; };
  const auto isWord = [&](std::size_t at) { return engine::isWordCharacter(text(at).front()); };
  std::vector<Signature> found;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    if (!isWord(at - 1) || !isWord(at) || text(at + 1) != "(" || text(at - 1) == "return") continue;
    const bool takesTexel = text(at + 2) == "ivec2" && (text(at + 3) == ")" || text(at + 4) == ")");
    found.push_back({tokens[at].line, text(at - 1), text(at), takesTexel});
  }
  return found;
}

std::vector<Signature> passFunctions(const SourceLines& lines) {
  std::vector<Signature> found = functionsOf(lines);
  std::erase_if(found, [](const Signature& function) { return function.name != "pass"; });
  return found;
}

const SourceLine* unclosedBrace(const SourceLines& lines) {
  std::vector<const SourceLine*> open;
  for (const auto& [text, line] : tokensOf(lines)) {
    if (text == "{") open.push_back(line);
    if (text == "}" && !open.empty()) open.pop_back();
  }
  return open.empty() ? nullptr : open.back();
}

/// Mesa writes `name', and others "name" or 'name'.
bool quotes(std::string_view message, const std::string& name) {
  return std::ranges::any_of(
      std::array{"`" + name + "'", "'" + name + "'", '"' + name + '"'},
      [message](const std::string& quoted) { return message.find(quoted) != std::string::npos; });
}

/// The compiler finds unfinished code only in the engine's, which follows it.
std::string unfinishedCodeHint(const Recipe& recipe, const StepRecipe& step, std::string_view message) {
  for (const SourceLines* lines : {&recipe.sharedCode, &step.code}) {
    if (const SourceLine* line = unclosedBrace(*lines))
      return fmt::format("\n{}: a {{ is never closed; add the missing }}", placeOf(*line).text());
  }
  const auto names = [message](const char* file) { return message.find(file) != std::string_view::npos; };
  if (step.code.empty() || !(names("\nengine/") || names("\nuser/loop_watch.glsl"))) return {};
  return fmt::format("\n{}: the pass ends here; look for a missing ;", placeOf(step.code.back()).text());
}

std::string otherPassesFunctionHint(const Recipe& recipe, const StepRecipe& step, std::string_view message) {
  std::set<std::string_view> seen;
  for (const SourceLines* lines : {&recipe.sharedCode, &step.code}) {
    for (const Signature& function : functionsOf(*lines)) seen.insert(function.name);
  }
  for (const StepRecipe& other : recipe.steps) {
    for (const Signature& function : functionsOf(other.code)) {
      if (seen.insert(function.name).second && quotes(message, std::string(function.name))) {
        return fmt::format("\n{}: '{}' belongs to the pass '{}'; to share it, move it above the first pass",
                           placeOf(*function.line).text(), function.name, other.name);
      }
    }
  }
  return {};
}

/// For a parameter or an input that is used as a function, or as a size is in a directive.
std::string misusedNameHint(const Recipe& recipe, const StepRecipe& step) {
  std::map<std::string_view, const Place*> declared;
  for (const UniformRecipe& uniform : recipe.uniforms) declared[uniform.name] = &uniform.place;
  for (const Input& input : step.inputs) declared[input.name] = &recipe.textures[input.texture].place;
  for (const SourceLines* lines : {&recipe.sharedCode, &step.code}) {
    const std::vector<Token> tokens = tokensOf(*lines);
    for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
      const std::string_view name = tokens[at].text;
      if (!declared.contains(name)) continue;
      if (tokens[at + 1].text == "(")
        return fmt::format("\n{}: '{}' hides the function of that name; rename it", declared[name]->text(), name);
      if (tokens[at + 1].text == "." && lists(" width height ", tokens[at + 2].text))
        return fmt::format("\nIn GLSL the width and height are {0}.size.x and {0}.size.y", name);
    }
  }
  return {};
}

}  // namespace

bool isDirective(const SourceLine& line) {
  // Banners and Doxygen's trailing comments are none.
  return line.comment.starts_with('!') && !line.comment.starts_with("!!") && !line.comment.starts_with("!<");
}

void requireGlslName(const Place& place, const std::string& name) {
  const auto starts = [&](const char* prefix) { return name.starts_with(prefix); };
  if (lists(kTakenNames, name) || name.find("__") != std::string::npos ||
      std::ranges::any_of(std::array{"gl_", "GL_", "fragsight", "Fragsight", "FRAGSIGHT"}, starts)) {
    place.fail("GLSL or fragsight reserves the name '{}'; choose another", name);
  }
}

void requireClosedConditions(const SourceLines& lines) {
  std::vector<const SourceLine*> open;
  for (const SourceLine& line : lines) {
    const std::string_view word = engine::preprocessorWord(line.code);
    if (word.starts_with("if")) open.push_back(&line);
    if (word != "endif") continue;
    const bool endsFile = line.code.find("//") != std::string::npos;
    const bool opensFile = !open.empty() && open.back()->code.starts_with("#ifndef FRAGSIGHT_FILE_");
    if (open.empty() || (opensFile && !endsFile)) placeOf(line).fail("this #endif has no #if in its pass or file");
    if (endsFile && !opensFile) break;
    open.pop_back();
  }
  if (!open.empty()) placeOf(*open.back()).fail("this #if is still open where its pass or file ends; add #endif");
}

void requireAscii(const SourceLines& lines) {
  for (const SourceLine& line : lines) {
    if (std::ranges::any_of(line.code.substr(0, line.code.find("//")), [](unsigned char byte) { return byte > '~'; }))
      placeOf(line).fail("the code has a character that is not ASCII, such as a pasted space or dash; type it again");
  }
}

SourceLines checkedCode(SourceLines lines, Preprocessor& macros) {
  std::erase_if(lines, isForEditors);
  for (const SourceLine& line : lines) {
    // With a space, it is a library's Doxygen comment.
    if (isDirective(line) && line.comment.size() > 1 && engine::isWordCharacter(line.comment[1]))
      placeOf(line).fail("an included file holds only GLSL; move this directive to the pipeline");
  }
  const SourceLines live = macros.live(lines);
  requireAscii(live);
  std::map<std::string_view, int> uses;
  for (const auto& [text, line] : tokensOf(live)) {
    if (const char* cure = cureFor(text)) placeOf(*line).fail("a pipeline cannot use '{}'; {}", text, cure);
    ++uses[text];
  }
  // A compute shader has no such variables, so they become plain ones under both executors.
  for (const GlobalVariable& variable : globalVariables(live)) {
    if (variable.storage != "out" && uses[variable.name.text] > 1) {
      placeOf(*variable.name.line)
          .fail("nothing gives '{}' a value; a pass knows its place from the argument of pass(ivec2 p)",
                variable.name.text);
    }
    dropQualifiers(variable, live, lines);
  }
  requireClosedConditions(lines);
  return lines;
}

void requirePassFunctions(const Recipe& recipe) {
  const std::vector<Signature> shared = passFunctions(recipe.sharedCode);
  for (const StepRecipe& step : recipe.steps) {
    if (step.kind != StepRecipe::Kind::Pass) continue;
    const engine::FormatTraits& format = engine::traitsOf(recipe.textures[step.target].format);
    const std::string texel = fmt::format("{}vec4", engine::typePrefix(format.component));
    std::vector<Signature> found = passFunctions(step.code);
    found.insert(found.end(), shared.begin(), shared.end());
    if (found.empty())
      step.place.fail("'{}' has no function; write {} pass(ivec2 p) below its directives", step.name, texel);
    if (std::ranges::none_of(found, [&](const Signature& one) { return one.takesTexel && one.result == texel; })) {
      placeOf(*found.front().line)
          .fail("'{}' has the format {}, so its function must be {} pass(ivec2 p)", step.name, format.name, texel);
    }
  }
}

std::string withoutCandidates(const std::string& message) {
  std::string shorter;
  std::istringstream lines(message);
  for (std::string line; std::getline(lines, line);) {
    // Mesa follows a wrong call with every overload of the function, each indented on a line of its own.
    if (line.find(": error:    ") != std::string::npos) continue;
    shorter += (shorter.empty() ? "" : "\n") + line.substr(0, line.find("; candidates are:"));
  }
  return shorter;
}

std::string compileHints(const Recipe& recipe, const StepRecipe& step, std::string_view message) {
  const auto reads = [&](const std::string& name) {
    return std::ranges::find(step.inputs, name, &Input::name) != step.inputs.end();
  };
  // The first line names the pass itself.
  message.remove_prefix(std::min(message.find('\n'), message.size()));
  std::string hints = unfinishedCodeHint(recipe, step, message) + otherPassesFunctionHint(recipe, step, message) +
                      misusedNameHint(recipe, step);
  for (const TextureRecipe& texture : recipe.textures) {
    if (!quotes(message, texture.name) || reads(texture.name)) continue;
    hints += texture.name == step.name
                 ? fmt::format("\nA pass reads its own result under //!repeat, or with //!input previous.{}", step.name)
                 : fmt::format("\nTo read '{0}' in this pass, add //!input {0}", texture.name);
  }
  if (quotes(message, "previous")) hints += "\nTo read the frame before in this pass, add //!input previous.NAME";
  if (std::ranges::any_of(std::array{"texture(", "texelFetch(", "texture2D("},
                          [message](const char* call) { return message.find(call) != std::string::npos; })) {
    hints += "\nAn input is no sampler: use read(NAME, p) or bilinear(NAME, position)";
  }
  return hints;
}

}  // namespace fragsight::user
