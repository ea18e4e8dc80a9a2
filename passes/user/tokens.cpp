#include "passes/user/tokens.hpp"

#include <algorithm>
#include <span>

namespace fragsight::user {
namespace {

using Tokens = std::span<const Token>;

constexpr std::string_view kStorageWords = " uniform in varying out ";
constexpr std::string_view kOtherQualifiers =
    " layout highp mediump lowp flat smooth noperspective centroid invariant precise ";

void addTokens(const engine::SourceLine& line, std::vector<Token>& tokens) {
  // An include's guard ends with its file's name.
  std::string_view rest = std::string_view(line.code).substr(0, line.code.find("//"));
  while (!rest.empty()) {
    const std::string_view text = engine::firstToken(rest);
    if (text != " " && text != "\t") tokens.push_back({text, &line});
    rest.remove_prefix(text.size());
  }
}

int nesting(std::string_view token) {
  if (token == "(" || token == "[" || token == "{") return 1;
  return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

/// Takes the tokens before the first `end` that is outside all brackets, and passes over that too.
Tokens takeUpTo(Tokens& tokens, std::string_view end) {
  std::size_t at = 0;
  for (int depth = 0; at < tokens.size() && (depth > 0 || tokens[at].text != end); ++at)
    depth += nesting(tokens[at].text);
  const Tokens taken = tokens.first(at);
  tokens = tokens.subspan(std::min(at + 1, tokens.size()));
  return taken;
}

bool takeIf(Tokens& tokens, std::string_view text) {
  const bool found = !tokens.empty() && tokens.front().text == text;
  if (found) tokens = tokens.subspan(1);
  return found;
}

std::string joined(Tokens tokens) {
  std::string text;
  for (const Token& token : tokens) text += token.text;
  return text;
}

void addVariables(Tokens statement, std::vector<GlobalVariable>& variables) {
  Tokens rest = statement;
  std::string_view storage;
  while (!rest.empty() && (lists(kStorageWords, rest[0].text) || lists(kOtherQualifiers, rest[0].text))) {
    if (lists(kStorageWords, rest[0].text)) storage = rest[0].text;
    rest = rest.subspan(1);
    if (takeIf(rest, "(")) takeUpTo(rest, ")");
  }
  if (storage.empty() || rest.size() < 2) return;
  // No declaration has a use for more, and each of its variables has a copy.
  constexpr std::size_t kMaxQualifiers = 64;
  const Tokens qualifiers = statement.first(std::min(statement.size() - rest.size(), kMaxQualifiers));
  GlobalVariable shared{{qualifiers.begin(), qualifiers.end()}, storage, rest[0].text, rest[0]};
  rest = rest.subspan(1);
  shared.isBlock = rest[0].text == "{" || shared.type == "struct";
  if (shared.isBlock) return variables.push_back(shared);
  if (takeIf(rest, "[")) shared.length = joined(takeUpTo(rest, "]")).substr(0, 256);
  while (!rest.empty()) {
    Tokens own = takeUpTo(rest, ",");
    if (own.empty() || !engine::isWordCharacter(own[0].text.front())) return;
    GlobalVariable& variable = variables.emplace_back(shared);
    variable.name = own[0];
    own = own.subspan(1);
    if (takeIf(own, "[")) variable.length = joined(takeUpTo(own, "]"));
    if (takeIf(own, "=")) variable.initialiser = joined(own);
  }
}

}  // namespace

bool lists(std::string_view words, std::string_view word) {
  for (std::size_t at = words.find(word, 1); at != std::string_view::npos; at = words.find(word, at + 1)) {
    if (words[at - 1] == ' ' && words.substr(at + word.size()).starts_with(' ')) return true;
  }
  return false;
}

std::vector<Token> tokensOf(const engine::SourceLines& lines) {
  std::vector<Token> tokens;
  for (const engine::SourceLine& line : lines) addTokens(line, tokens);
  return tokens;
}

bool mentions(const engine::SourceLines& lines, std::string_view word) {
  return std::ranges::any_of(tokensOf(lines), [word](const Token& token) { return token.text == word; });
}

std::vector<Token> codeTokensOf(const engine::SourceLines& lines) {
  std::vector<Token> tokens;
  for (bool continued = false; const engine::SourceLine& line : lines) {
    const bool forPreprocessor = continued || !engine::preprocessorWord(line.code).empty();
    continued = forPreprocessor && line.code.ends_with('\\');
    if (!forPreprocessor) addTokens(line, tokens);
  }
  return tokens;
}

std::vector<GlobalVariable> globalVariables(const engine::SourceLines& lines) {
  const std::vector<Token> tokens = codeTokensOf(lines);
  std::vector<GlobalVariable> variables;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    depth += nesting(tokens[at].text);
    if (depth != 0 || (tokens[at].text != ";" && tokens[at].text != "}")) continue;
    addVariables(Tokens(tokens).subspan(start, at - start), variables);
    start = at + 1;
  }
  return variables;
}

void dropQualifiers(const GlobalVariable& variable, const engine::SourceLines& scanned, engine::SourceLines& lines) {
  for (const auto& [text, line] : variable.qualifiers)
    lines[line - scanned.data()].code.replace(text.data() - line->code.data(), text.size(), text.size(), ' ');
}

}  // namespace fragsight::user
