#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "passes/user/code_checks.hpp"
#include "passes/user/dialects/shader_builder.hpp"

namespace fragsight::user {
namespace {

constexpr std::string_view kRenamingPrefix = "fragsight_";

/// Other hosts and Doxygen have comments that start with `//!` too, so only these make a pipeline.
bool hasSteps(const engine::SourceLines& lines) {
  const bool hasFunction = mentions(lines, "pass");
  return std::ranges::any_of(lines, [hasFunction](const engine::SourceLine& line) {
    if (!isDirective(line) || !line.code.empty()) return false;
    const std::string_view rest = trimmed(std::string_view(line.comment).substr(1));
    const std::string keyword = lowerCased(engine::firstToken(rest));
    return lists(" version param pass pyramid convolve stage ", keyword) && (hasFunction || line.comment[1] != ' ');
  });
}

/// The file's first block comment, if it holds a JSON object and no code comes before it.
std::string_view isfHeader(std::string_view text, const engine::SourceLines& lines) {
  for (const engine::SourceLine& line : lines) {
    const std::size_t end = text.find('\n');
    if (const std::size_t open = text.substr(0, end).find("/*"); open < text.substr(0, end).find("//")) {
      const std::string_view comment = text.substr(open + 2, text.find("*/", open + 2) - open - 2);
      const std::size_t first = comment.find_first_not_of(" \t\n*");
      return first != std::string_view::npos && comment[first] == '{' ? comment.substr(first) : std::string_view();
    }
    if (!line.code.empty() || end == std::string_view::npos) break;
    text.remove_prefix(end + 1);
  }
  return {};
}

}  // namespace

std::string FragmentRecipe::spelled(std::string_view word) const {
  // GLSL reserves every name with two underscores in a row.
  if (word == "__VERSION__") return fmt::format("{}VERSION", kRenamingPrefix);
  return fmt::format("{}{}", renamed.contains(word) ? kRenamingPrefix : "", word);
}

std::string FragmentRecipe::asTyped(std::string message) const {
  for (const std::string& word : renamed) {
    const std::string inCode = spelled(word);
    for (std::size_t at = message.find(inCode); at != std::string::npos; at = message.find(inCode, at + word.size()))
      message.replace(at, inCode.size(), word);
  }
  return message;
}

void FragmentRecipe::requireNotFed(std::string_view uniform) const {
  const auto fed = std::ranges::find(hostUniforms, uniform, &HostUniform::name);
  if (fed == hostUniforms.end()) return;
  const char* cure = "to set it, declare it under another name";
  if (fed->followsTime()) cure = "add to the time with --at";
  if (fed->followsMouse()) cure = "place the mouse with --mouse";
  fail(ErrorKind::Argument, "'{}' is no parameter, since fragsight gives it its value; {}", uniform, cure);
}

std::optional<Recipe> parseDialect(const std::string& file, std::string_view text, const engine::SourceLines& lines,
                                   const engine::ShaderFiles& includes) {
  const bool isToy = mentions(lines, "mainImage");
  if (hasSteps(lines) || (!isToy && !mentions(lines, "main"))) return std::nullopt;
  if (const std::string_view header = isfHeader(text, lines); !header.empty()) {
    ShaderBuilder builder(file, lines, includes, 330);
    return readIsf(builder, header, 1 + static_cast<int>(std::count(text.begin(), header.begin(), '\n')));
  }
  ShaderBuilder builder(file, lines, includes, isToy ? 300 : 120);
  if (isToy) offerShadertoyUniforms(builder);
  // A shader that reads its last picture expects that to be clamped, as a screen's is.
  builder.addPass(builder.start(), "image", builder.uses("backbuffer") ? Format::RGBA8 : Format::RGBA32F);
  return builder.finish(isToy && !builder.text().declared.contains("main") ? "mainImage" : "main");
}

std::vector<std::string> unsetUniformsNote(const Recipe& recipe, const ShaderOptions& options) {
  std::vector<std::string> unset = recipe.fragment->withoutDefault;
  std::erase_if(unset, [&](const std::string& name) {
    return std::ranges::any_of(options.parameters,
                               [&](const auto& set) { return set.first == name || set.first.starts_with(name + '['); });
  });
  if (unset.empty()) return {};
  return {fmt::format("these uniforms have no default, and are 0 unless they are set: {}", fmt::join(unset, ", "))};
}

}  // namespace fragsight::user
