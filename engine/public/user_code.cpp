#include "engine/public/user_code.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>

#include "engine/fail.hpp"

namespace fragsight {
namespace {

std::string readShaderFile(const std::filesystem::path& file) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (error) fail(ErrorKind::File, "cannot read {}: {}", file.string(), error.message());
  if (size > engine::Includer::kMaxBytes) {
    fail(ErrorKind::File, "cannot read {}: it is over the limit of {} MB", file.string(),
         engine::Includer::kMaxBytes / 1'000'000);
  }
  std::string text(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(text.data(), static_cast<std::streamsize>(size)))
    fail(ErrorKind::File, "cannot read {}: {}", file.string(), std::generic_category().message(errno));
  // Some editors start a file with this mark, which no GLSL compiler accepts.
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

std::optional<std::string> readIncludedFile(const std::string& path) {
  std::error_code missing;
  return std::filesystem::exists(path, missing) ? std::optional(readShaderFile(path)) : std::nullopt;
}

/// A line break would make every later message name the wrong line.
void checkDefine(const std::string& name, const std::string& value) {
  if (name.empty() || !std::ranges::all_of(name, engine::isWordCharacter))
    fail(ErrorKind::Shader, "'{}' cannot be a macro's name; use letters, digits and underscores", name);
  if (value.find_first_of("\r\n") != std::string::npos || value.ends_with('\\'))
    fail(ErrorKind::Shader, "the macro {} has a line break; write its value on one line", name);
}

}  // namespace

ShaderCode ShaderCode::load(const std::filesystem::path& file) { return {.text = readShaderFile(file), .file = file}; }

UserCode::UserCode(const ShaderCode& code) : name_(code.file.filename()) {
  for (const auto& [name, value] : code.defines) {
    checkDefine(name, value);
    defines_.set(name, value);
  }
  const std::filesystem::path file = code.file.lexically_normal();
  lines_ = engine::Includer(readIncludedFile, file.parent_path()).expand(engine::linesOf(file, code.text));
  for (const engine::SourceLine& line : lines_) {
    if (engine::preprocessorWord(line.code) == "version")
      fail(ErrorKind::Shader, "{}:{}: remove #version; the code is always GLSL 4.50", line.file, line.number);
  }
  findUniformWords();
}

void UserCode::findUniformWords() {
  bool inDeclaration = false;
  const auto scan = [&](std::string_view code) {
    const bool isMacro = engine::preprocessorWord(code) == "define";
    while (!code.empty()) {
      const std::string_view token = engine::firstToken(code);
      code.remove_prefix(token.size());
      if (token == "uniform") inDeclaration = true;
      if (token == ";") inDeclaration = false;
      if (isMacro && (token == "uniform" || token == "\\")) macrosMayDeclare_ = true;
      if (isMacro || inDeclaration) uniformWords_.emplace(token);  // A macro may stand for a uniform's name.
    }
  };
  for (const std::string& line : defines_.lines()) scan(line);
  for (const engine::SourceLine& line : lines_) scan(line.code);
}

void UserCode::requireDeclared(std::span<const engine::Argument> arguments) const {
  if (macrosMayDeclare_) return;
  for (const engine::Argument& argument : arguments) {
    if (uniformWords_.contains(engine::firstToken(argument.name))) continue;
    fail(ErrorKind::Shader, "pass '{}' has no input '{}'; check the spelling against its uniforms", name_,
         argument.name);
  }
}

}  // namespace fragsight
