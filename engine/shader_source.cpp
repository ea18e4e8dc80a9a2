#include "engine/shader_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <regex>
#include <sstream>

#include "engine/embedded.hpp"
#include "engine/fail.hpp"

namespace fragsight::engine {
namespace {

constexpr const char* kGenerated = "<defines>";

/// Blanks the comments and keeps the line breaks, so that no directive or name is found inside one.
std::string withoutComments(std::string text) {
  std::erase(text, '\r');
  for (std::size_t at = text.find('/'); at != std::string::npos; at = text.find('/', at + 1)) {
    const bool block = text.compare(at, 2, "/*") == 0;
    if (!block && text.compare(at, 2, "//") != 0) continue;
    const std::size_t close = text.find(block ? "*/" : "\n", at + 2);
    if (block && close == std::string::npos) break;  // Left for the compiler to report.
    const std::size_t end = block ? close + 2 : std::min(close, text.size());
    for (std::size_t i = at; i < end; ++i) text[i] = text[i] == '\n' ? '\n' : ' ';
  }
  return text;
}

bool isWordCharacter(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

}  // namespace

std::optional<std::string> embeddedShader(const std::string& path) {
  const auto text = embeddedFile("shaders/" + path);
  return text ? std::optional(std::string(*text)) : std::nullopt;
}

Defines& Defines::set(std::string_view name, int value) { return set(name, fmt::format("{}", value)); }

Defines& Defines::set(std::string_view name, float value) { return set(name, fmt::format("{:.8e}", value)); }

Defines& Defines::set(std::string_view name, std::string_view text) {
  lines_.push_back(fmt::format("#define {} {}", name, text));
  return *this;
}

Defines& Defines::vectors(std::string_view name, std::span<const float> values) {
  std::string list;
  for (std::size_t i = 0; i + 4 <= values.size(); i += 4) {
    list += fmt::format("{}vec4({:.8e})", i == 0 ? "" : ", ", fmt::join(values.subspan(i, 4), ", "));
  }
  return set(name, "vec4[](" + list + ")");
}

Defines& Defines::unroll(std::string_view name, int count) {
  std::string body;
  for (int index = 0; index < count; ++index) body += fmt::format("{{ const int index = {}; statement; }} ", index);
  return set(fmt::format("{}(index, statement)", name), body);
}

ShaderSource::ShaderSource(const ShaderFiles& files, const Defines& defines, const std::vector<std::string>& paths) {
  add({kGenerated, 0, "#version 450 core"});
  for (int number = 0; const std::string& line : defines.lines()) add({kGenerated, ++number, line});
  for (const std::string& path : paths) {
    if (!files(path)) fail(ErrorKind::Shader, "the shader {} was not found; check its path", path);
    std::vector<std::string> includers;
    addFile(files, path, includers);
  }
}

void ShaderSource::add(Line line) {
  text_ += line.code;
  text_ += '\n';
  lines_.push_back(std::move(line));
}

void ShaderSource::addFile(const ShaderFiles& files, const std::string& path, std::vector<std::string>& includers) {
  static const std::regex kInclude(R"re(\s*#\s*include\s*"([^"]+)"\s*)re");
  // A guard, not a skip, since an earlier inclusion may lie in a branch that is compiled out.
  const auto index = std::ranges::find(paths_, path) - paths_.begin();
  if (index == std::ssize(paths_)) paths_.push_back(path);
  add({path, 1, fmt::format("#ifndef FRAGSIGHT_FILE_{}", index)});
  add({path, 1, fmt::format("#define FRAGSIGHT_FILE_{}", index)});

  includers.push_back(path);
  std::istringstream text(withoutComments(files(path).value_or("")));
  int number = 0;
  for (std::string code; std::getline(text, code);) {
    ++number;
    code.erase(code.find_last_not_of(" \t") + 1);
    std::smatch match;
    if (code.find("include") == std::string::npos || !std::regex_match(code, match, kInclude)) {
      add({path, number, code});
      continue;
    }
    const std::string named = match[1];
    const std::string beside = (std::filesystem::path(path).parent_path() / named).lexically_normal().string();
    const std::string& included = files(beside) ? beside : named;
    if (!files(included)) {
      fail(ErrorKind::Shader, "{}:{}: the included file {} was not found; check its path", path, number, named);
    }
    if (std::ranges::find(includers, included) != includers.end()) {
      fail(ErrorKind::Shader, "{}:{}: including {} makes a loop; move what the files share into a third", path, number,
           named);
    }
    addFile(files, included, includers);
  }
  includers.pop_back();
  add({path, number, fmt::format("#endif  // {}", path)});
}

bool ShaderSource::mentions(std::string_view name) const {
  for (std::size_t at = text_.find(name); at != std::string::npos; at = text_.find(name, at + 1)) {
    if ((at == 0 || !isWordCharacter(text_[at - 1])) && !isWordCharacter(text_[at + name.size()])) return true;
  }
  return false;
}

std::string ShaderSource::explain(const std::string& log) const {
  // Mesa writes "0:12(5): ", NVIDIA "0(12) : ", and AMD's and Intel's own drivers "ERROR: 0:12: ".
  static const std::regex kPlace(R"(((?:ERROR: |WARNING: )?)0[:(](\d{1,8})(?:\(\d+\)|\) )?: (.*))");
  std::string explained;
  std::istringstream messages(log);
  for (std::string message; std::getline(messages, message);) {
    std::smatch match;
    const std::size_t number = std::regex_match(message, match, kPlace) ? std::stoul(match[2]) : 0;
    if (number >= 1 && number <= lines_.size()) {
      const Line& line = lines_[number - 1];
      explained += fmt::format("\n{}:{}: {}{}\n    {}", line.file, line.number, match.str(1), match.str(3), line.code);
    } else if (!message.empty()) {
      explained += "\n" + message;
    }
  }
  return explained;
}

}  // namespace fragsight::engine
