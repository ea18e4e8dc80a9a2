#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"

namespace fragsight::user {

struct Place {
  std::string file;
  int line = 0;

  [[nodiscard]] std::string text() const { return fmt::format("{}:{}", file, line); }

  template <typename... Values>
  [[noreturn]] void fail(fmt::format_string<Values...> message, Values&&... values) const {
    throw Error(ErrorKind::Shader, text() + ": " + fmt::format(message, std::forward<Values>(values)...));
  }

  /// Puts this place before the message of any `Error` that the work throws. A wrong argument was written at this
  /// place, not given by the caller, unless `ofArguments` says otherwise.
  template <typename Work>
  // NOLINTNEXTLINE(modernize-use-nodiscard): most work returns nothing.
  decltype(auto) answerFor(Work work, ErrorKind ofArguments = ErrorKind::Shader) const {
    try {
      return work();
    } catch (const Error& error) {
      throw Error(error.kind() == ErrorKind::Argument ? ofArguments : error.kind(), text() + ": " + error.what());
    }
  }
};

constexpr int kMaxTypedMegabytes = 1;

/// A file that someone typed.
std::string readTypedFile(const std::filesystem::path& path);
/// Without a byte order mark, and with every line ended by a line feed.
std::string plainText(const std::string& file, std::string_view bytes);

/// The cure for an unknown name: the nearest of the choices if one is near, else a list of them.
std::string suggestion(std::string_view typed, const std::vector<std::string>& choices);

/// A number as in GLSL, or `true` or `false`. Throws if it is anything else.
double parseValue(std::string_view text);

/// Such values with commas between them, perhaps in brackets or in GLSL's constructors.
std::vector<double> parseValues(std::string_view text);

/// Reads one line of a pipeline or of its tests from left to right. Keywords may be in any letter case, names not.
class Directive {
 public:
  /// The text must outlive this.
  Directive(Place place, std::string_view text);

  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] bool atEnd() const { return rest_.empty(); }
  [[nodiscard]] bool atNumber() const;

  /// A line that is right, to show after any mistake in this one.
  void setExample(std::string_view example) { example_ = example; }
  [[noreturn]] void failExpecting(std::string_view what) const;

  /// Takes the keyword or the sign if it comes next.
  bool accept(std::string_view word);
  void expect(std::string_view word);
  void expectEnd();

  /// The index of the keyword that comes next. `what` is their kind, such as "format".
  std::size_t choice(std::string_view what, const std::vector<std::string>& keywords);
  /// Letters, digits and underscores, and single dots between such words.
  std::string name();
  /// To the end of the line, with commas or without.
  std::vector<std::string> names();
  double number();
  /// As `parseValues` takes them, up to the word `from` or the end of the line.
  std::vector<double> numbers();
  int wholeNumber(int lowest, int highest);
  std::string_view rest() { return take(rest_.size()); }
  /// The rest of the line, without its quotation marks, as a path from the folder of the directive's file.
  std::filesystem::path path();
  /// Throws if it is newer than `newest`.
  int version(int newest);

 private:
  std::string_view take(std::size_t length);

  Place place_;
  std::string_view rest_;
  std::string_view example_;
};

/// One kind of line in a file that `Reader` reads.
template <typename Reader>
struct DirectiveRule {
  const char* keyword;
  const char* example;
  void (Reader::*read)(Directive&);
};

/// Takes the line's keyword, and gives its rule.
template <typename Rules>
const auto& ruleFor(Directive& directive, const Rules& rules) {
  std::vector<std::string> keywords;
  keywords.reserve(rules.size());
  for (const auto& rule : rules) keywords.emplace_back(rule.keyword);
  const auto& rule = rules[directive.choice("directive", keywords)];
  directive.setExample(rule.example);
  return rule;
}

}  // namespace fragsight::user
