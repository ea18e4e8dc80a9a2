#include "toolkit/regression/suite.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/source_lines.hpp"

namespace fragsight::regression {
namespace {

using user::Directive;

constexpr std::size_t kMaxCases = 1000;
constexpr std::size_t kMaxSharedBytes = 16'000;  // Each case gets a copy of them.
constexpr Tolerance kDefaultTolerance{.maximum = 1e-4, .mean = 1e-5};

/// A comment starts with # or //, at the start of a word and outside quotation marks.
std::string_view withoutComment(std::string_view line) {
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"') quoted = !quoted;
    const bool startsWord = at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t';
    if (!quoted && startsWord && (line[at] == '#' || line.substr(at).starts_with("//"))) return line.substr(0, at);
  }
  return line;
}

class SuiteParser {
 public:
  explicit SuiteParser(const std::string& file) : shared_{{file, 1}} {}

  void read(const user::Place& place, std::string_view line) {
    Directive directive(place, line);
    if (directive.atEnd()) return;
    (this->*user::ruleFor(directive, kRules).read)(directive);
    directive.expectEnd();
    if (cases_.empty()) sharedBytes_ += line.size();
    if (sharedBytes_ > kMaxSharedBytes)
      place.fail("the limit is {} KB above the first case; give a sequence as a folder", kMaxSharedBytes / 1000);
  }

  std::vector<Case> finish() {
    if (cases_.empty()) shared_.place.fail("the file has no case; start one with a line such as: case default");
    for (Case& one : cases_) {
      if (one.inputs.empty() && !one.size) std::tie(one.inputs, one.size) = std::tie(shared_.inputs, shared_.size);
      if (one.checks.empty()) one.checks = shared_.checks;
      if (one.inputs.empty() && !one.size)
        one.place.fail("the case has no input; add a line such as: input picture.png, or: size 64, 36");
      if (!one.inputs.empty() && one.size) one.place.fail("the case has an input and a size; remove one");
    }
    return std::move(cases_);
  }

 private:
  static const std::array<user::DirectiveRule<SuiteParser>, 15> kRules;

  Case& current() { return cases_.empty() ? shared_ : cases_.back(); }

  void readVersion(Directive& directive) {
    shared_.version = directive.version(kSuiteVersion);
    if (sharedBytes_ > 0 || !cases_.empty())
      directive.place().fail("the version comes before every other line; move it up");
  }

  void readCase(Directive& directive) {
    const user::Place& place = directive.place();
    const std::string name(directive.rest());
    const auto allowed = [](char character) { return engine::isWordCharacter(character) || character == '-'; };
    if (name.empty() || name.size() > 64 || !std::ranges::all_of(name, allowed))
      place.fail("a case's name is that of its goldens' folder; write it with up to 64 letters, digits, - and _");
    const auto earlier = std::ranges::find(cases_, name, &Case::name);
    if (earlier != cases_.end()) place.fail("line {} has the case '{}' already; rename one", earlier->place.line, name);
    if (cases_.size() == kMaxCases) place.fail("the limit is {} cases; remove some", kMaxCases);
    Case& added = cases_.emplace_back(shared_);
    added.place = place;
    added.name = name;
    // A case's own lines of these kinds replace the shared ones.
    added.inputs.clear();
    added.checks.clear();
    added.size.reset();
  }

  void readInput(Directive& directive) { current().inputs.push_back({directive.place(), directive.path()}); }

  void readSetting(Directive& directive) {
    const std::string name = directive.name();
    directive.accept("=");
    current().settings.push_back({directive.place(), name, directive.numbers()});
  }

  void readCheck(Directive& directive) { current().checks.push_back({directive.place(), directive.names()}); }

  void readTolerance(Directive& directive) {
    Case::Allowance allowance{{directive.place(), {}}, {}};
    auto& [maximum, mean, relative] = allowance.tolerance;
    if (directive.accept("relative")) {
      allowance.tolerance = {kDefaultTolerance.maximum, kDefaultTolerance.mean, directive.number()};
    } else {
      directive.expect("max");
      maximum = directive.number();
      mean = directive.accept("mean") ? directive.number() : maximum;
      if (directive.accept("relative")) relative = directive.number();
    }
    if (std::min({maximum, mean, relative}) < 0)
      directive.place().fail("a tolerance is negative; it bounds the size of a difference, so start from 0");
    if (directive.accept("for")) allowance.textures.names = directive.names();
    current().allowances.push_back(std::move(allowance));
  }

  void readSkip(Directive& directive) { current().skipped = directive.wholeNumber(0, kMaxFrames - 1); }
  void readFrames(Directive& directive) { current().frames = directive.wholeNumber(1, kMaxFrames); }

  void readBinding(Directive& directive) {
    const std::string name = directive.name();
    directive.accept("=");
    current().bindings[name] = {directive.place(), directive.path()};
  }

  /// Two whole numbers, with a comma, a space or an x between them.
  static cv::Point pairIn(Directive& directive, int lowest) {
    constexpr int kLargest = 16384;
    const std::string typed(directive.rest());
    std::string spaced = lowerCased(typed);
    std::ranges::replace_if(
        spaced, [](char sign) { return sign == 'x' || sign == ','; }, ' ');
    Directive numbers(directive.place(), spaced);
    const int x = numbers.wholeNumber(lowest, kLargest);
    const int y = numbers.wholeNumber(lowest, kLargest);
    numbers.expectEnd();
    return {x, y};
  }

  void readSize(Directive& directive) { current().size = cv::Size(pairIn(directive, 1)); }
  void readMouse(Directive& directive) { current().mouse = pairIn(directive, 0); }
  void readTime(Directive& directive) { current().time = directive.number(); }

  void readRate(Directive& directive) {
    const double rate = current().rate = directive.number();
    directive.place().answerFor([&] { requireRange("the rate", rate, 1e-4, 1e5); });
  }

  void readFilter(Directive& directive) {
    current().filter = static_cast<ShaderFilter>(directive.choice("filter", {"auto", "nearest", "linear", "mipmap"}));
  }

  void readWrap(Directive& directive) {
    current().wrap = static_cast<ShaderWrap>(directive.choice("wrap", {"auto", "clamp", "repeat", "mirror"}));
  }

  Case shared_;  ///< What stands above the first case.
  std::vector<Case> cases_;
  std::size_t sharedBytes_ = 0;
};

const std::array<user::DirectiveRule<SuiteParser>, 15> SuiteParser::kRules{{
    {"version", "version 2", &SuiteParser::readVersion},
    {"case", "case default", &SuiteParser::readCase},
    {"input", "input picture.png", &SuiteParser::readInput},
    {"set", "set sigma = 1.5", &SuiteParser::readSetting},
    {"check", "check across, blurred", &SuiteParser::readCheck},
    {"tolerance", "tolerance max 1e-4 mean 1e-5 relative 1e-3 for blurred", &SuiteParser::readTolerance},
    {"skip", "skip 10", &SuiteParser::readSkip},
    {"frames", "frames 20", &SuiteParser::readFrames},
    {"bind", "bind right = right.png", &SuiteParser::readBinding},
    {"size", "size 64, 36", &SuiteParser::readSize},
    {"time", "time 2.5", &SuiteParser::readTime},
    {"fps", "fps 60", &SuiteParser::readRate},
    {"mouse", "mouse 20, 10", &SuiteParser::readMouse},
    {"filter", "filter nearest", &SuiteParser::readFilter},
    {"wrap", "wrap repeat", &SuiteParser::readWrap},
}};

}  // namespace

Tolerance Case::toleranceFor(const std::string& texture) const {
  Tolerance general = kDefaultTolerance;
  std::optional<Tolerance> own;
  for (const auto& [textures, tolerance] : allowances) {
    if (textures.names.empty()) general = tolerance;
    if (std::ranges::find(textures.names, texture) != textures.names.end()) own = tolerance;
  }
  return own.value_or(general);
}

std::vector<Case> parseCases(const std::string& file, std::string_view text) {
  SuiteParser parser(file);
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    parser.read({file, number}, withoutComment(line));
  }
  return parser.finish();
}

}  // namespace fragsight::regression
