#include "passes/user/directive.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "engine/source_lines.hpp"
#include "passes/common/whole_file.hpp"
#include "passes/user/glsl_type.hpp"

namespace fragsight::user {
namespace {

using engine::isWordCharacter;

constexpr std::size_t kMaxNameLength = 64;

bool isDigit(char character) { return character >= '0' && character <= '9'; }

bool sameLetter(char left, char right) { return lowerCased(left) == lowerCased(right); }

bool sameWord(std::string_view left, std::string_view right) { return std::ranges::equal(left, right, sameLetter); }

std::size_t editDistance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : left) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (sameLetter(letter, right[i - 1]) ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

/// How many characters the finite number at the start takes, or 0 if there is none.
std::size_t readNumber(std::string_view text, double& value) {
  const char* start = text.data() + (text.starts_with('+') ? 1 : 0);
  const auto [end, error] = std::from_chars(start, text.end(), value);
  if (error != std::errc() || !std::isfinite(value)) return 0;
  const auto length = static_cast<std::size_t>(end - text.data());
  return length + (sameWord(text.substr(length, 1), "f") ? 1 : 0);
}

/// Without the `vec2[](vec2(` that may stand before a number, or the brackets after it.
std::string_view withoutConstructors(std::string_view text) {
  const std::size_t start = text.find_last_of("([") + 1;
  for (std::string_view before = text.substr(0, start); !before.empty();) {
    const std::string_view token = engine::firstToken(before);
    if (!GlslType::named(token) && token.find_first_not_of("0123456789([] \t") != std::string_view::npos) return text;
    before.remove_prefix(token.size());
  }
  text.remove_prefix(start);
  return text.substr(0, text.find_last_not_of(")] \t") + 1);
}

}  // namespace

std::string readTypedFile(const std::filesystem::path& path) {
  return plainText(path, readWholeFile(path, kMaxTypedMegabytes));
}

std::string plainText(const std::string& file, std::string_view bytes) {
  if (bytes.find('\0') != std::string_view::npos)
    Place{file, 1}.fail("the file is not text, or is in UTF-16; save it as UTF-8");
  return withPlainLines(bytes);
}

std::string suggestion(std::string_view typed, const std::vector<std::string>& choices) {
  if (choices.empty()) return "there are none";
  const auto distance = [typed](const std::string& choice) {
    return editDistance(typed.substr(0, 2 * kMaxNameLength), choice);
  };
  const std::string& nearest = *std::ranges::min_element(choices, {}, distance);
  if (distance(nearest) <= std::min<std::size_t>(2, typed.size() / 2))
    return fmt::format("did you mean '{}'?", nearest);
  return fmt::format("choose from {}", fmt::join(choices, ", "));
}

double parseValue(std::string_view text) {
  text = trimmed(text);
  if (sameWord(text, "true")) return 1;
  if (sameWord(text, "false")) return 0;
  double value = 0;
  if (text.empty() || readNumber(text, value) != text.size())
    fail(ErrorKind::Argument, "'{}' is not a value; write a number such as 2.5, or true or false", text);
  return value;
}

std::vector<double> parseValues(std::string_view text) {
  std::vector<double> values;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    values.push_back(parseValue(withoutConstructors(text.substr(start, end - start))));
    start = end + 1;
  }
  return values;
}

Directive::Directive(Place place, std::string_view text) : place_(std::move(place)), rest_(trimmed(text)) {}

std::string_view Directive::take(std::size_t length) {
  const std::string_view taken = rest_.substr(0, length);
  rest_ = trimmed(rest_.substr(length));
  return taken;
}

bool Directive::atNumber() const { return !atEnd() && (isDigit(rest_.front()) || rest_.front() == '.'); }

void Directive::failExpecting(std::string_view what) const {
  place_.fail("expected {}, but {}{}{}", what,
              atEnd() ? "the line ends" : fmt::format("found '{}'", rest_.substr(0, kMaxNameLength)),
              example_.empty() ? "" : "; write it like this: ", example_);
}

bool Directive::accept(std::string_view word) {
  if (!sameWord(engine::firstToken(rest_), word)) return false;
  take(word.size());
  return true;
}

void Directive::expect(std::string_view word) {
  if (!accept(word)) failExpecting(fmt::format("'{}'", word));
}

void Directive::expectEnd() {
  accept(";");
  if (!atEnd()) failExpecting("the end of the line");
}

std::size_t Directive::choice(std::string_view what, const std::vector<std::string>& keywords) {
  for (std::size_t index = 0; index < keywords.size(); ++index) {
    if (accept(keywords[index])) return index;
  }
  const std::string_view typed = engine::firstToken(rest_).substr(0, kMaxNameLength);
  place_.fail("'{}' is not a {}; {}", typed, what, suggestion(typed, keywords));
}

std::string Directive::name() {
  if (atEnd() || atNumber() || !isWordCharacter(rest_.front())) failExpecting("a name");
  std::size_t length = 0;
  const auto inWord = [this](std::size_t at) { return at < rest_.size() && isWordCharacter(rest_[at]); };
  while (inWord(length) || (inWord(length + 1) && rest_[length] == '.')) ++length;
  if (length > kMaxNameLength) place_.fail("a name is over {} characters long; shorten it", kMaxNameLength);
  return std::string(take(length));
}

std::vector<std::string> Directive::names() {
  std::vector<std::string> found;
  do {
    found.push_back(name());
    accept(",");
  } while (!atEnd() && rest_ != ";");
  return found;
}

double Directive::number() {
  if (accept("true")) return 1;
  if (accept("false")) return 0;
  double value = 0;
  const std::size_t length = readNumber(rest_, value);
  if (length == 0) failExpecting("a number");
  take(length);
  return value;
}

std::vector<double> Directive::numbers() {
  if (atEnd()) failExpecting("a number");
  const std::string_view typed = take(std::min({lowerCased(rest_).find("from"), rest_.find(';'), rest_.size()}));
  return place_.answerFor([&] { return parseValues(typed); });
}

int Directive::wholeNumber(int lowest, int highest) {
  const double value = number();
  if (value != std::floor(value) || value < lowest || value > highest)
    place_.fail("the number is {:g}; it must be a whole one from {} to {}", value, lowest, highest);
  return static_cast<int>(value);
}

std::filesystem::path Directive::path() {
  if (atEnd()) failExpecting("a file's name");
  std::string_view typed = rest();
  if (typed.size() > 1 && typed.starts_with('"') && typed.ends_with('"')) typed = typed.substr(1, typed.size() - 2);
  return std::filesystem::path(place_.file).parent_path() / typed;
}

int Directive::version(int newest) {
  const int found = wholeNumber(1, 1'000'000);
  if (found > newest)
    place_.fail("the file has version {}, and this build reads up to {}; update fragsight", found, newest);
  return found;
}

}  // namespace fragsight::user
