#include "engine/source_lines.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "engine/fail.hpp"

namespace fragsight::engine {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failAt(const SourceLine& line, const std::string& problem) {
  fail(ErrorKind::Shader, "{}:{}: {}", line.file, line.number, problem);
}

std::string includedName(const SourceLine& line) {
  const std::string& code = line.code;
  const std::size_t open = code.find_first_not_of(" \t", code.find("include") + std::string_view("include").size());
  if (open == std::string::npos || code[open] != '"' || code.find('"', open + 1) != code.size() - 1)
    failAt(line, "write an include as #include \"file.glsl\"");
  return code.substr(open + 1, code.size() - open - 2);
}

/// `openedAt` is the line on which a block comment began that is still open, or 0.
void splitOffComments(std::string_view text, SourceLine& line, int& openedAt) {
  while (!text.empty() && (openedAt > 0 || !text.starts_with("//"))) {
    const bool mark = text.starts_with(openedAt > 0 ? "*/" : "/*");
    if (mark) openedAt = openedAt > 0 ? 0 : line.number;
    line.code.append(mark ? 2 : 1, mark || openedAt > 0 ? ' ' : text.front());
    text.remove_prefix(mark ? 2 : 1);
  }
  if (!text.empty()) line.comment = text.substr(2);
  line.code.erase(line.code.find_last_not_of(" \t\r") + 1);
}

}  // namespace

SourceLines linesOf(const std::string& file, std::string_view text) {
  SourceLines lines;
  int openedAt = 0;
  while (!text.empty()) {
    const std::string_view rest = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(rest.size() + 1, text.size()));
    SourceLine& line = lines.emplace_back(SourceLine{file, static_cast<int>(lines.size()) + 1});
    if (lines.size() > Includer::kMaxLines)
      failAt(line, fmt::format("the limit is {} lines; shorten the file", Includer::kMaxLines));
    splitOffComments(rest, line, openedAt);
  }
  if (openedAt > 0) failAt(lines[openedAt - 1], "this comment is never closed; end it with */");
  return lines;
}

bool isWordCharacter(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

std::string_view firstToken(std::string_view code) {
  const auto word = std::ranges::find_if_not(code, isWordCharacter) - code.begin();
  return code.substr(0, std::max<std::size_t>(word, 1));
}

std::string_view preprocessorWord(std::string_view code) {
  const std::size_t hash = code.find_first_not_of(" \t");
  if (hash == std::string_view::npos || code[hash] != '#') return {};
  code.remove_prefix(std::min(code.find_first_not_of(" \t", hash + 1), code.size()));
  return {code.begin(), std::ranges::find_if_not(code, isWordCharacter)};
}

SourceLines takeExtensions(SourceLines& code) {
  constexpr std::string_view kRequire = "require";
  SourceLines extensions;
  int conditions = 0;
  for (SourceLine& line : code) {
    const std::string_view word = preprocessorWord(line.code);
    if (word.starts_with("if")) ++conditions;
    if (word == "endif") --conditions;
    if (word != "extension") continue;
    if (conditions > 0 && line.code.ends_with(kRequire))
      line.code.replace(line.code.size() - kRequire.size(), kRequire.size(), "enable");
    extensions.push_back(line);
    line.code.clear();
  }
  return extensions;
}

SourceLines Includer::expand(const std::string& path) {
  const auto text = files_(path);
  if (!text) fail(ErrorKind::Shader, "the shader {} was not found; check its path", path);
  SourceLines expanded;
  open_.clear();
  addFile(path, *text, expanded);
  return expanded;
}

SourceLines Includer::expand(const SourceLines& lines) {
  SourceLines expanded;
  open_.clear();
  addLines(lines, expanded);
  return expanded;
}

void Includer::addLines(const SourceLines& lines, SourceLines& expanded) {
  for (const SourceLine& line : lines) {
    bytes_ += line.code.size() + line.comment.size();
    if (++lines_ > kMaxLines || bytes_ > kMaxBytes) {
      failAt(open_.empty() ? line : *open_.front(),
             fmt::format("with its includes the code is over the limit of {} lines or {} MB; include less", kMaxLines,
                         kMaxBytes / 1'000'000));
    }
    if (preprocessorWord(line.code) == "include") {
      include(line, expanded);
    } else {
      expanded.push_back(line);
    }
  }
}

void Includer::addFile(const std::string& path, std::string_view text, SourceLines& expanded) {
  // A guard, not a skip, since an earlier inclusion may lie in a branch that is compiled out.
  const std::string guard = fmt::format("FRAGSIGHT_FILE_{:X}", std::hash<std::string>()(path));
  const SourceLines lines = linesOf(path, text);
  expanded.push_back({path, 1, "#ifndef " + guard});
  expanded.push_back({path, 1, "#define " + guard});
  addLines(lines, expanded);
  expanded.push_back({path, static_cast<int>(lines.size()), "#endif  // " + path});
}

void Includer::include(const SourceLine& line, SourceLines& expanded) {
  const std::string named = includedName(line);
  std::string path = (fs::path(line.file).parent_path() / named).lexically_normal();
  std::optional<std::string> text;
  try {
    text = files_(path);
    if (!text) text = files_(path = (fs::path(root_) / named).lexically_normal());
  } catch (const Error& error) {
    failAt(line, error.what());
  }
  if (!text) failAt(line, fmt::format("the included file {} was not found; check its path", named));
  open_.push_back(&line);
  if (std::ranges::find(open_, path, &SourceLine::file) != open_.end())
    failAt(line, fmt::format("including {} makes a loop; move what the files share into a third", named));
  if (open_.size() > kMaxDepth) failAt(line, fmt::format("includes are nested over {} deep; flatten them", kMaxDepth));
  addFile(path, *text, expanded);
  open_.pop_back();
}

}  // namespace fragsight::engine
