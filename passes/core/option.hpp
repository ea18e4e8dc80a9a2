#pragma once

#include <any>
#include <functional>
#include <limits>

#include "passes/core/value.hpp"

namespace fragsight {

/// All that a pipeline is made from. Only the pipeline's own folder knows the type inside.
using Settings = std::any;

struct Range {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
};

/// What the viewer offers of an option.
struct Slider {
  Range range;
  double whenEmpty = 0;  ///< The slider stands here while the option is left to the model.
};

inline std::function<Slider(const Settings&)> sliderOver(double lowest, double highest) {
  return [=](const Settings& /*settings*/) { return Slider{{lowest, highest}, highest}; };
}

/// One option of a pipeline. Its flag, its Python keyword, its slider and its range check all come from this.
struct Option {
  /// Each names the alternative of `Value` that it takes.
  enum class Type {
    Bool,
    Integer,       ///< It takes a `std::int64_t`.
    Number,        ///< It takes a `double`.
    Choice,        ///< It takes a `std::string` that is one of `choices`.
    Path,          ///< It takes a `std::string`, and has no default.
    Size,          ///< It takes two `Numbers` that are whole.
    Pairs,         ///< It takes `Numbers`, two for each pair.
    Names,         ///< It takes `Names`.
    NamedNumbers,  ///< It takes `NamedNumbers`.
    NamedBytes,    ///< It takes `NamedBytes`.
    Model,         ///< It takes a `std::string` that holds the bytes of a further model's file.
  };

  std::string name;    ///< This is the Python keyword. One that starts with an underscore is not for users.
  std::string flag{};  ///< It is empty if the program has none. One without dashes is a positional argument.
  std::string help{};
  std::string noun{};  ///< Errors call the option so. If it is empty, the range is the pipeline's to check.
  Range range{};
  bool live = false;       ///< Whether `Pipeline::set` can change it.
  bool batchOnly = false;  ///< Whether `fragsight view` lacks the flag.
  std::function<Slider(const Settings&)> slider{};
  Names choices{};
  // A flag for a list may repeat. `parse` turns all that was typed into the value, or throws.
  std::string syntax{};
  Value (*parse)(const Names& typed) = nullptr;

  // `bound` fills in the rest.
  Type type = Type::Number;
  bool optional = false;  ///< Whether the value may be empty.
  Range limits{};         ///< The C++ type holds no more than this.
  std::function<Value(const Settings&)> get{};
  std::function<void(Settings&, const Value&)> set{};

  /// Throws, naming the option, if the value is out of range.
  void check(const Value& value) const;
  /// The help, with the range at the end of its first clause, unless it states that already.
  [[nodiscard]] std::string helpWithRange() const;
};

/// The option, with functions that read and write it in settings of the type `Own`.
template <typename Own, typename Get, typename Set>
Option bound(Option option, Option::Type type, const Get& get, const Set& set) {
  option.type = type;
  option.get = [get](const Settings& settings) -> Value { return get(std::any_cast<const Own&>(settings)); };
  option.set = [set](Settings& settings, const Value& value) { set(std::any_cast<Own&>(settings), value); };
  return option;
}

/// Throws, naming the option, unless the value is one of the choices.
int indexOfChoice(const std::string& name, const Names& choices, const Value& value);

/// Reads WIDTHxHEIGHT or WIDTH,HEIGHT. It is empty for any other text. The sides are the caller's to check.
std::optional<cv::Size> sizeTyped(const std::string& text);

namespace detail {

template <typename Type>
struct Plain {
  using type = Type;
};
template <typename Type>
struct Plain<std::optional<Type>> {
  using type = Type;
};

template <typename Type>
constexpr Option::Type optionType() {
  if (std::is_same_v<Type, bool>) return Option::Type::Bool;
  if (std::is_enum_v<Type>) return Option::Type::Choice;
  if (std::is_integral_v<Type>) return Option::Type::Integer;
  if (std::is_same_v<Type, cv::Size>) return Option::Type::Size;
  if (std::is_same_v<Type, std::string>) return Option::Type::Path;
  if (std::is_same_v<Type, Names>) return Option::Type::Names;
  return std::is_same_v<Type, NamedBytes> ? Option::Type::NamedBytes : Option::Type::Number;
}

}  // namespace detail

/// The option, stored in a member of `Own`. For an enumeration, `choices` are in the order of its values.
template <typename Own, typename Member, typename Base>
Option bound(Member Base::*member, Option option) {
  using Type = detail::Plain<Member>::type;
  option.optional = !std::is_same_v<Type, Member>;
  if constexpr (std::is_integral_v<Type>)
    option.limits = {std::numeric_limits<Type>::min(), std::numeric_limits<Type>::max()};
  const auto get = [member, choices = option.choices](const Own& own) {
    if constexpr (std::is_enum_v<Type>) {
      const std::optional<Type> chosen = own.*member;
      return chosen ? Value(choices.at(static_cast<std::size_t>(*chosen))) : Value();
    } else {
      return toValue(own.*member);
    }
  };
  const auto set = [member, name = option.name, choices = option.choices](Own& own, const Value& value) {
    if (isEmpty(value)) {
      own.*member = Member();
    } else if constexpr (std::is_enum_v<Type>) {
      own.*member = static_cast<Type>(indexOfChoice(name, choices, value));
    } else if constexpr (std::is_arithmetic_v<Type>) {
      own.*member = static_cast<Type>(numberOf(value));
    } else if constexpr (std::is_same_v<Type, cv::Size>) {
      const auto& sides = std::get<Numbers>(value);
      own.*member = cv::Size(static_cast<int>(sides.at(0)), static_cast<int>(sides.at(1)));
    } else {
      own.*member = std::get<Type>(value);
    }
  };
  return bound<Own>(std::move(option), detail::optionType<Type>(), get, set);
}

inline Option executorOption() {
  return {.name = "executor",
          .flag = "--executor",
          .help = "How passes are run; by default the fastest way",
          .choices = {"auto", "fragment", "compute"},
          .type = Option::Type::Choice};
}

inline Option cudaOption() {
  return {.name = "cuda",
          .flag = "--cuda",
          .help = "Whether CUDA is used; by default wherever it can be",
          .choices = {"auto", "on", "off"},
          .type = Option::Type::Choice};
}

/// The options that pipelines have in common, as far as `Own` has their members.
template <typename Own>
std::vector<Option> engineOptions() {
  std::vector options{bound<Own>(&Own::executor, executorOption()),
                      bound<Own>(&Own::timePasses, {.name = "time_passes", .help = "Measure each pass's time"})};
  if constexpr (requires { &Own::cuda; }) options.push_back(bound<Own>(&Own::cuda, cudaOption()));
  if constexpr (requires { &Own::framesInFlight; }) {
    options.push_back(
        bound<Own>(&Own::framesInFlight, {.name = "frames_in_flight",
                                          .help = "How many frames may be submitted before one is collected",
                                          .noun = "the number of frames in flight",
                                          .range = {1, 64}}));
  }
  return options;
}

}  // namespace fragsight
