#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "passes/user/directive.hpp"

namespace fragsight::user {

/// Arithmetic on numbers and sizes, for `//!size` and `//!repeat`.
class Expression {
 public:
  /// A size. A number has both parts alike.
  struct Value {
    double x = 0;
    double y = 0;
  };
  /// Empty for a name whose value is not known yet.
  using Names = std::function<std::optional<Value>(const std::string& name)>;

  /// Takes as much of the line as makes an expression.
  explicit Expression(Directive& directive);
  /// The value of that name.
  Expression(Place place, std::string name);

  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] std::vector<std::string> names() const;
  /// Empty if a name's value is.
  [[nodiscard]] std::optional<Value> evaluate(const Names& names) const;

 private:
  using Operation = double (*)(double, double);
  /// An operation on the two values before it, a name, or else a number.
  struct Term {
    Operation operation = nullptr;
    std::string name{};
    double number = 0;
  };
  void readSum(Directive& directive, int depth);
  void readProduct(Directive& directive, int depth);
  void readFactor(Directive& directive, int depth);
  void readCall(Directive& directive, const std::string& name, int depth);

  Place place_;
  std::vector<Term> terms_;  ///< In postfix order.
};

}  // namespace fragsight::user
