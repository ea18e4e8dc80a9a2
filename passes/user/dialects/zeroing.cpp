#include <algorithm>
#include <span>

#include "passes/user/dialects/shader_builder.hpp"

namespace fragsight::user {
namespace {

/// Text that is to go before a token.
struct Insertion {
  Token before;
  std::string text;
};

bool startsDeclaration(std::span<const Token> tokens, std::size_t at) {
  if (!GlslType::named(tokens[at].text)) return false;
  if (at > 0 && lists(" lowp mediump highp ", tokens[at - 1].text)) --at;
  return at == 0 || lists(" ; { } ", tokens[at - 1].text) ||
         (at > 1 && tokens[at - 1].text == "(" && tokens[at - 2].text == "for");
}

/// The tokens start with the declaration's type.
void zeroDeclarators(std::span<const Token> tokens, std::vector<Insertion>& insertions) {
  int depth = 0;
  for (std::size_t name = 1, at = 1; at < tokens.size() && tokens[at].text != "{"; ++at) {
    const std::string_view word = tokens[at].text;
    depth += static_cast<int>(lists(" ( [ ", word)) - static_cast<int>(lists(" ) ] ", word));
    if (depth != 0 || !lists(" , ; ", word)) continue;
    if (at == name + 1) insertions.push_back({tokens[at], fmt::format(" = {}(0)", tokens.front().text)});
    if (word == ";") return;
    name = at + 1;
  }
}

}  // namespace

engine::SourceLines ShaderText::zeroed() const {
  const std::vector<Token> tokens = codeTokensOf(live);
  std::vector<Insertion> insertions;
  bool amongMembers = false;
  int brackets = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view word = tokens[at].text;
    brackets += static_cast<int>(word == "(") - static_cast<int>(word == ")");
    // Only a structure or a block has a name before its brace.
    if (word == "{") amongMembers = at > 0 && !lists(" ) { } ; : else do ", tokens[at - 1].text);
    if (word == "}") amongMembers = false;
    if (word == "out" && brackets > 0 && tokens[at - 1].text != "in") insertions.push_back({tokens[at], "in"});
    if (!amongMembers && startsDeclaration(tokens, at)) zeroDeclarators(std::span(tokens).subspan(at), insertions);
  }
  const auto columnOf = [](const Insertion& one) { return one.before.text.data() - one.before.line->code.data(); };
  std::ranges::sort(insertions, std::greater(), columnOf);
  engine::SourceLines result = lines;
  for (const Insertion& one : insertions) result[one.before.line - live.data()].code.insert(columnOf(one), one.text);
  return result;
}

}  // namespace fragsight::user
