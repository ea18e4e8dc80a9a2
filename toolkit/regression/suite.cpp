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
      if (one.inputs.empty()) one.inputs = shared_.inputs;
      if (one.checks.empty()) one.checks = shared_.checks;
      if (one.inputs.empty()) one.place.fail("the case has no input; add a line such as: input picture.png");
    }
    return std::move(cases_);
  }

 private:
  static const std::array<user::DirectiveRule<SuiteParser>, 8> kRules;

  Case& current() { return cases_.empty() ? shared_ : cases_.back(); }

  // NOLINTNEXTLINE(readability-make-member-function-const): the rules' functions share one type.
  void readVersion(Directive& directive) {
    directive.version(kSuiteVersion);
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
    cases_.push_back({.place = place,
                      .name = name,
                      .settings = shared_.settings,
                      .allowances = shared_.allowances,
                      .skipped = shared_.skipped,
                      .frames = shared_.frames});
  }

  void readInput(Directive& directive) { current().inputs.push_back({directive.place(), directive.path()}); }

  void readSetting(Directive& directive) {
    const std::string name = directive.name();
    directive.accept("=");
    current().settings.push_back({directive.place(), name, directive.number()});
  }

  void readCheck(Directive& directive) { current().checks.push_back({directive.place(), directive.names()}); }

  void readTolerance(Directive& directive) {
    Case::Allowance allowance{{directive.place(), {}}, {}};
    directive.expect("max");
    allowance.tolerance.maximum = directive.number();
    allowance.tolerance.mean = directive.accept("mean") ? directive.number() : allowance.tolerance.maximum;
    if (std::min(allowance.tolerance.maximum, allowance.tolerance.mean) < 0)
      directive.place().fail("a tolerance is negative; it bounds the size of a difference, so start from 0");
    if (directive.accept("for")) allowance.textures.names = directive.names();
    current().allowances.push_back(std::move(allowance));
  }

  void readSkip(Directive& directive) { current().skipped = directive.wholeNumber(0, kMaxFrames - 1); }
  void readFrames(Directive& directive) { current().frames = directive.wholeNumber(1, kMaxFrames); }

  Case shared_;  ///< What stands above the first case.
  std::vector<Case> cases_;
  std::size_t sharedBytes_ = 0;
};

const std::array<user::DirectiveRule<SuiteParser>, 8> SuiteParser::kRules{{
    {"version", "version 1", &SuiteParser::readVersion},
    {"case", "case default", &SuiteParser::readCase},
    {"input", "input picture.png", &SuiteParser::readInput},
    {"set", "set sigma = 1.5", &SuiteParser::readSetting},
    {"check", "check across, blurred", &SuiteParser::readCheck},
    {"tolerance", "tolerance max 1e-4 mean 1e-5 for blurred", &SuiteParser::readTolerance},
    {"skip", "skip 10", &SuiteParser::readSkip},
    {"frames", "frames 20", &SuiteParser::readFrames},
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
