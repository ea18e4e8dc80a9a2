#include "engine/shader_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>
#include <sstream>

#include "engine/embedded.hpp"

namespace fragsight::engine {
namespace {

constexpr const char* kGenerated = "<defines>";
constexpr int kMaxQuotationLength = 200;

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

Defines& Defines::loop(std::string_view name, int count) {
  return set(fmt::format("{}(index, statement)", name),
             fmt::format("for (int index = 0; index < {}; ++index) {{ statement; }}", count));
}

ShaderSource::ShaderSource(const ShaderFiles& files, const Defines& defines, const std::vector<std::string>& paths) {
  append({{kGenerated, 0, "#version 450 core"}});
  for (int number = 0; const std::string& line : defines.lines()) append({{kGenerated, ++number, line}});
  for (const std::string& path : paths) append(Includer(files).expand(path));
}

void ShaderSource::append(const SourceLines& lines) {
  for (const SourceLine& line : lines) {
    text_ += line.code;
    text_ += '\n';
    lines_.push_back(line);
  }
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
  std::size_t quoted = 0;
  std::istringstream messages(log);
  for (std::string message; std::getline(messages, message);) {
    std::smatch match;
    const std::size_t number = std::regex_match(message, match, kPlace) ? std::stoul(match[2]) : 0;
    if (number >= 1 && number <= lines_.size()) {
      const SourceLine& line = lines_[number - 1];
      // After one error, NVIDIA's compiler finds fault with the engine's own lines too.
      if (quoted != 0 && line.file.starts_with("engine/")) continue;
      explained += fmt::format("\n{}:{}: {}{}", line.file, line.number, match.str(1), match.str(3));
      if (number != quoted) explained += "\n    " + line.code.substr(0, kMaxQuotationLength);
      quoted = number;
    } else if (!message.empty()) {
      explained += "\n" + message;
    }
  }
  return explained;
}

}  // namespace fragsight::engine
