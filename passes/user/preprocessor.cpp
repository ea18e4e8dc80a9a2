#include "passes/user/preprocessor.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "passes/common/text.hpp"

namespace fragsight::user {
namespace {

/// It is empty where the answer cannot be told.
using Truth = std::optional<bool>;

Truth both(Truth left, Truth right) {
  if (left == false || right == false) return false;
  return left && right ? Truth(true) : Truth();
}
Truth negated(Truth truth) { return truth ? Truth(!*truth) : truth; }

struct BinaryOperator {
  std::string_view sign;
  int precedence;
  double (*apply)(double, double);
};

constexpr std::array<BinaryOperator, 12> kBinaryOperators{{
    {"||", 0, [](double a, double b) { return a != 0 || b != 0 ? 1.0 : 0; }},
    {"&&", 1, [](double a, double b) { return a != 0 && b != 0 ? 1.0 : 0; }},
    {"==", 2, [](double a, double b) { return a == b ? 1.0 : 0; }},
    {"!=", 2, [](double a, double b) { return a != b ? 1.0 : 0; }},
    {"<=", 3, [](double a, double b) { return a <= b ? 1.0 : 0; }},
    {">=", 3, [](double a, double b) { return a >= b ? 1.0 : 0; }},
    {"<", 3, [](double a, double b) { return a < b ? 1.0 : 0; }},
    {">", 3, [](double a, double b) { return a > b ? 1.0 : 0; }},
    {"+", 4, [](double a, double b) { return a + b; }},
    {"-", 4, [](double a, double b) { return a - b; }},
    {"*", 5, [](double a, double b) { return a * b; }},
    {"/", 5, [](double a, double b) { return std::trunc(a / b); }},
}};

}  // namespace

/// Puts each macro's text in its place as it reads, and gives up at anything that it does not know.
class Preprocessor::Evaluator {
 public:
  Evaluator(const Preprocessor& owner, std::string_view text) : owner_(owner), rest_(text) {}

  std::optional<double> value() {
    const double result = binary(0);
    return known_ && trimmed(rest_).empty() && std::isfinite(result) ? std::optional(result) : std::nullopt;
  }

 private:
  static constexpr int kMaxSteps = 200;
  static constexpr std::size_t kMaxLength = 2000;

  bool accept(std::string_view sign) {
    rest_.erase(0, rest_.find_first_not_of(" \t"));
    const bool found = rest_.starts_with(sign);
    if (found) rest_.erase(0, sign.size());
    return found;
  }

  std::string word() {
    accept("");
    const std::string taken(engine::firstToken(rest_));
    rest_.erase(0, taken.size());
    return taken;
  }

  double giveUp() {
    known_ = false;
    return 0;
  }

  double binary(int lowest) {
    double left = operand();
    while (known_ && accept("")) {
      const auto* next = std::ranges::find_if(kBinaryOperators,
                                              [&](const BinaryOperator& one) { return rest_.starts_with(one.sign); });
      if (next == kBinaryOperators.end() || next->precedence < lowest) break;
      accept(next->sign);
      left = next->apply(left, binary(next->precedence + 1));
    }
    return left;
  }

  double operand() {
    if (++steps_ > kMaxSteps || rest_.size() > kMaxLength) return giveUp();
    if (accept("!")) return operand() == 0 ? 1 : 0;
    if (accept("-")) return -operand();
    if (accept("(")) {
      const double inner = binary(0);
      return accept(")") ? inner : giveUp();
    }
    const std::string name = word();
    if (name == "defined") return defined();
    if (const auto macro = owner_.macros_.find(name); macro != owner_.macros_.end() && macro->second) {
      rest_.insert(0, *macro->second + ' ');
      return operand();
    }
    int number = 0;
    const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
    const bool plain = error == std::errc() && *end == '\0' && (name == "0" || name[0] != '0');
    return plain ? number : giveUp();
  }

  double defined() {
    const bool bracketed = accept("(");
    const std::string name = word();
    if (bracketed && !accept(")")) return giveUp();
    const auto macro = owner_.macros_.find(name);
    if (macro != owner_.macros_.end()) return macro->second ? 1 : giveUp();
    const bool mayBeDrivers = name != "GL_ES" && (name.starts_with("GL_") || name.starts_with("__"));
    return mayBeDrivers ? giveUp() : 0;
  }

  const Preprocessor& owner_;
  std::string rest_;
  int steps_ = 0;
  bool known_ = true;
};

std::optional<double> Preprocessor::evaluate(std::string_view expression) const {
  return Evaluator(*this, expression).value();
}

void Preprocessor::follow(std::string_view word, std::string_view rest, std::vector<Branch>& open) {
  const auto holds = [&](const std::string& condition) {
    const std::optional<double> value = evaluate(condition);
    return value ? Truth(*value != 0) : Truth();
  };
  const Truth here = open.empty() ? true : both(open.back().taken, open.back().outerTaken);
  const std::string name(engine::firstToken(rest));
  if (word == "if") open.push_back({holds(std::string(rest)), false, here});
  if (word == "ifdef") open.push_back({holds("defined " + name), false, here});
  if (word == "ifndef") open.push_back({holds("!defined " + name), false, here});
  if (here != false && (word == "define" || word == "undef")) {
    macros_[name] = here ? std::optional<std::string>(rest.substr(name.size())) : std::nullopt;
    if (here && word == "undef") macros_.erase(name);
  }
  if (open.empty()) return;
  if (word == "elif" || word == "else") {
    Branch& branch = open.back();
    const Truth noneTaken = both(negated(branch.earlierTaken), negated(branch.taken));
    branch.earlierTaken = negated(noneTaken);
    branch.taken = both(noneTaken, word == "else" ? true : holds(std::string(rest)));
  }
  if (word == "endif") open.pop_back();
}

engine::SourceLines Preprocessor::live(engine::SourceLines lines) {
  std::vector<Branch> open;
  for (engine::SourceLine& line : lines) {
    const std::string_view word = engine::preprocessorWord(line.code);
    if (!word.empty()) follow(word, trimmed({word.end(), std::string_view(line.code).end()}), open);
    if (!open.empty() && both(open.back().taken, open.back().outerTaken) == false) line.code.clear();
  }
  return lines;
}

}  // namespace fragsight::user
