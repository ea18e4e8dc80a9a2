#include "passes/user/expression.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace fragsight::user {
namespace {

constexpr int kDeepest = 32;
constexpr std::size_t kMaxTerms = 1000;

/// So that 0.07 * 100 rounds up to 7, and 0.29 * 100 down to 29.
constexpr double kSlack = 1e-9;

struct Function {
  std::string_view name;
  int arguments;
  double (*operation)(double, double);
};

constexpr std::array<Function, 8> kFunctions{{
    {"min", 2, [](double a, double b) { return std::min(a, b); }},
    {"max", 2, [](double a, double b) { return std::max(a, b); }},
    {"pow", 2, [](double a, double b) { return std::pow(a, b); }},
    {"floor", 1, [](double a, double) { return std::floor(a + kSlack); }},
    {"ceil", 1, [](double a, double) { return std::ceil(a - kSlack); }},
    {"round", 1, [](double a, double) { return std::round(a); }},
    {"sqrt", 1, [](double a, double) { return std::sqrt(a); }},
    {"log2", 1, [](double a, double) { return std::log2(a); }},
}};

double add(double a, double b) { return a + b; }
double subtract(double a, double b) { return a - b; }
double multiply(double a, double b) { return a * b; }
double divide(double a, double b) { return a / b; }

}  // namespace

Expression::Expression(Directive& directive) : place_(directive.place()) { readSum(directive, 0); }

Expression::Expression(Place place, std::string name) : place_(std::move(place)), terms_{{.name = std::move(name)}} {}

void Expression::readSum(Directive& directive, int depth) {
  readProduct(directive, depth);
  for (bool plus = false; (plus = directive.accept("+")) || directive.accept("-");) {
    readProduct(directive, depth);
    terms_.push_back({plus ? add : subtract});
  }
}

void Expression::readProduct(Directive& directive, int depth) {
  readFactor(directive, depth);
  for (bool times = false; (times = directive.accept("*")) || directive.accept("/");) {
    readFactor(directive, depth);
    terms_.push_back({times ? multiply : divide});
  }
}

void Expression::readFactor(Directive& directive, int depth) {
  if (depth > kDeepest || terms_.size() > kMaxTerms)
    place_.fail("the expression is over {} deep or {} terms long; simplify it", kDeepest, kMaxTerms);
  if (directive.accept("-")) {
    terms_.emplace_back();
    readFactor(directive, depth + 1);
    terms_.push_back({subtract});
  } else if (directive.accept("(")) {
    readSum(directive, depth + 1);
    directive.expect(")");
  } else if (directive.atNumber()) {
    terms_.push_back({.number = directive.number()});
  } else if (const std::string name = directive.name(); directive.accept("(")) {
    readCall(directive, name, depth + 1);
  } else {
    terms_.push_back({.name = name});
  }
}

void Expression::readCall(Directive& directive, const std::string& name, int depth) {
  std::vector<std::string> known;
  known.reserve(kFunctions.size());
  for (const Function& function : kFunctions) known.emplace_back(function.name);
  const Function& function = kFunctions[Directive(place_, name).choice("function", known)];
  readSum(directive, depth);
  if (function.arguments == 2) {
    directive.expect(",");
    readSum(directive, depth);
  } else {
    terms_.emplace_back();
  }
  directive.expect(")");
  terms_.push_back({function.operation});
}

std::vector<std::string> Expression::names() const {
  std::vector<std::string> found;
  for (const Term& term : terms_) {
    if (!term.name.empty()) found.push_back(term.name);
  }
  return found;
}

std::optional<Expression::Value> Expression::evaluate(const Names& names) const {
  std::vector<Value> stack;
  for (const auto& [operation, name, number] : terms_) {
    if (operation != nullptr) {
      const Value right = stack.back();
      stack.pop_back();
      stack.back() = {operation(stack.back().x, right.x), operation(stack.back().y, right.y)};
    } else if (const auto value = name.empty() ? Value{number, number} : names(name)) {
      stack.push_back(*value);
    } else {
      return std::nullopt;
    }
  }
  return stack.back();
}

}  // namespace fragsight::user
