#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "engine/format.hpp"
#include "passes/user/code_checks.hpp"
#include "passes/user/recipe.hpp"

namespace fragsight::user {
namespace {

using Kind = StepRecipe::Kind;

constexpr std::size_t kMaxTextures = 256;
constexpr std::size_t kMaxParameters = 256;
constexpr int kMaxLevels = 64;
constexpr int kDefaultLevels = 4;

constexpr std::array kFormats{Format::R8,    Format::RGBA8, Format::R32F,   Format::RG32F,    Format::RGBA32F,
                              Format::R16UI, Format::R32UI, Format::RG32UI, Format::RGBA32UI, Format::RGBA32I};
constexpr std::array kKindNames{"pass", "pyramid", "convolve"};

/// A quoted path may hold two slashes.
std::size_t remarkStart(std::string_view text) {
  const std::size_t quote = text.find('"');
  return std::min(text.find("//", quote < text.find("//") ? text.find('"', quote + 1) : 0), text.size());
}

/// Reads a file's directives one by one. What needs the whole file is left to `linkRecipe`.
class Parser {
 public:
  explicit Parser(const std::string& file) {
    const Place start{file, 1};
    recipe_.textures.push_back({start, "frame", Format::RGBA8});
  }

  void read(const engine::SourceLine& line) {
    if (!isDirective(line)) {
      // An empty line matters only where it ends one that was continued.
      if (!line.code.empty() || (!code().empty() && code().back().code.ends_with('\\'))) code().push_back(line);
      if (!line.code.empty()) afterCode_.reset();
      return;
    }
    const Place place{line.file, line.number};
    if (!line.code.empty()) place.fail("a directive follows code; give it a line of its own");
    const std::string_view text = std::string_view(line.comment).substr(1);
    const std::size_t remark = remarkStart(text);
    remark_ = trimmed(text.substr(std::min(remark + 2, text.size())));
    Directive directive(place, text.substr(0, remark));
    const auto& rule = ruleFor(directive, kRules);
    keyword_ = rule.keyword;
    (this->*rule.read)(directive);
    directive.expectEnd();
    first_ = false;
  }

  Recipe finish() {
    if (recipe_.steps.empty())
      recipe_.textures.front().place.fail("the file has no pass; put //!pass NAME above each function `pass`");
    endStep();
    return std::move(recipe_);
  }

 private:
  static const std::array<DirectiveRule<Parser>, 14> kRules;

  engine::SourceLines& code() { return recipe_.steps.empty() ? recipe_.sharedCode : recipe_.steps.back().code; }

  void claim(const Place& place, const std::string& name) {
    if (name.find('.') != std::string::npos) place.fail("the name '{}' has a dot; use letters, digits and _", name);
    if (name == "frame" || name == "previous" || name == "upload")
      place.fail("the name '{}' is fragsight's own; choose another", name);
    const auto [earlier, isNew] = lines_.emplace(name, place.line);
    if (!isNew) place.fail("the name '{}' is taken by line {}; choose another", name, earlier->second);
  }

  void addTexture(TextureRecipe texture) {
    if (recipe_.textures.size() > kMaxTextures)
      texture.place.fail("the limit is {} passes, levels and lookups; merge some, or use //!repeat", kMaxTextures);
    recipe_.textures.push_back(std::move(texture));
  }

  void beginStep(Directive& directive, Kind kind) {
    if (afterCode_) {
      afterCode_->fail("this directive stands between two passes; move it below the first line of the one it is for");
    }
    if (!recipe_.steps.empty()) endStep();
    const std::string name = directive.name();
    claim(directive.place(), name);
    recipe_.steps.push_back({.place = directive.place(), .name = name, .kind = kind});
    if (kind == Kind::Pyramid) recipe_.steps.back().levels = kDefaultLevels;
    given_.clear();
  }

  void endStep() {
    StepRecipe& step = recipe_.steps.back();
    const char* kind = kKindNames[static_cast<int>(step.kind)];
    if (step.kind != Kind::Pass && step.inputs.size() != 1)
      step.place.fail("//!{} takes one image; put a line such as //!input frame below it", kind);
    if (step.kind != Kind::Pass && !step.code.empty()) {
      Place{step.place.file, step.code.front().number}.fail(
          "this code is under //!{}, which has none; put //!pass NAME above it", kind);
    }
    if (step.kind == Kind::Convolution && !step.kernel)
      step.place.fail("the convolution has no kernel; put //!kernel NAME below it, naming a pass or a lookup");
    step.target = static_cast<int>(recipe_.textures.size());
    for (int level = 0; level < step.levels; ++level) {
      const std::string name = step.kind == Kind::Pyramid ? step.name + std::to_string(level) : step.name;
      if (step.kind == Kind::Pyramid) claim(step.place, name);
      addTexture({.place = step.place, .name = name, .step = static_cast<int>(recipe_.steps.size()) - 1});
    }
  }

  StepRecipe& lastStep(const Directive& directive) {
    if (!afterCode_ && !code().empty()) afterCode_ = directive.place();
    return recipe_.steps.back();
  }

  /// The step to which a directive that may stand once in one of that kind belongs.
  StepRecipe& stepFor(const Directive& directive, Kind kind) {
    if (recipe_.steps.empty() || recipe_.steps.back().kind != kind)
      directive.place().fail("//!{} belongs below a //!{} line", keyword_, kKindNames[static_cast<int>(kind)]);
    if (!given_.insert(keyword_).second) {
      directive.place().fail("'{}' has //!{} already; remove one, or start a new pass above this line",
                             recipe_.steps.back().name, keyword_);
    }
    return lastStep(directive);
  }

  // NOLINTNEXTLINE(readability-make-member-function-const): the rules' functions share one type.
  void readVersion(Directive& directive) {
    directive.version(kPipelineVersion);
    if (!first_) directive.place().fail("//!version comes before every other directive; move it up");
  }

  void readParameter(Directive& directive) {
    using Type = ShaderParameter::Type;
    const Place& place = directive.place();
    if (recipe_.parameters.size() == kMaxParameters)
      place.fail("the limit is {} parameters; put the values in a lookup", kMaxParameters);
    const auto type = static_cast<Type>(directive.choice("parameter's type", {"float", "int", "bool"}));
    const std::string name = directive.name();
    claim(place, name);
    requireGlslName(place, name);
    directive.expect("=");
    const double value = directive.number();
    const double largest = type == Type::Int ? std::numeric_limits<int>::max() : std::numeric_limits<float>::max();
    double lowest = type == Type::Bool ? 0 : -largest;
    double highest = type == Type::Bool ? 1 : largest;
    if (type != Type::Bool && directive.accept("from")) {
      lowest = std::max(lowest, directive.number());
      directive.expect("to");
      highest = std::min(highest, directive.number());
    }
    directive.expectEnd();
    if (lowest > highest) place.fail("the range of '{}' is empty; put its lower end first", name);
    recipe_.parameters.push_back({name, type, value, value, lowest, highest, std::string(remark_)});
    recipe_.parameterPlaces.push_back(place);
    place.answerFor([&] { setParameter(recipe_.parameters, name, value); });
  }

  void readLookup(Directive& directive) {
    const std::string name = directive.name();
    claim(directive.place(), name);
    directive.expect("=");
    addTexture({.place = directive.place(), .name = name, .lookup = directive.path()});
  }

  void readPass(Directive& directive) { beginStep(directive, Kind::Pass); }
  void readPyramid(Directive& directive) { beginStep(directive, Kind::Pyramid); }
  void readConvolution(Directive& directive) { beginStep(directive, Kind::Convolution); }

  void readInput(Directive& directive) {
    if (recipe_.steps.empty()) directive.place().fail("//!input belongs below a //!pass line");
    for (const std::string& name : directive.names()) addInput(lastStep(directive), {directive.place(), name});
  }

  static void addInput(StepRecipe& step, const Input& input) {
    if (std::ranges::find(step.inputs, input.name, &Input::name) != step.inputs.end()) return;
    if (step.inputs.size() == kMaxInputs) input.place.fail("the limit is {} inputs; split the pass", kMaxInputs);
    step.inputs.push_back(input);
  }

  void readFormat(Directive& directive) {
    std::vector<std::string> names;
    names.reserve(kFormats.size());
    for (const Format format : kFormats) names.emplace_back(engine::traitsOf(format).name);
    stepFor(directive, Kind::Pass).format = kFormats[directive.choice("format", names)];
  }

  void readSize(Directive& directive) {
    StepRecipe& step = stepFor(directive, Kind::Pass);
    step.width.emplace(directive);
    if (directive.accept(",")) step.height.emplace(directive);
  }

  void readRepeat(Directive& directive) {
    StepRecipe& step = stepFor(directive, Kind::Pass);
    step.repeat.emplace(directive);
    directive.expect("from");
    step.start = {directive.place(), directive.name()};
    addInput(step, {directive.place(), step.name});
  }

  void readLevels(Directive& directive) {
    stepFor(directive, Kind::Pyramid).levels = directive.wholeNumber(1, kMaxLevels);
  }

  void readRatio(Directive& directive) {
    const double ratio = stepFor(directive, Kind::Pyramid).ratio = directive.number();
    directive.place().answerFor([&] { requireRange("the ratio", ratio, 1.01, 4); });
  }

  void readKernel(Directive& directive) {
    stepFor(directive, Kind::Convolution).kernel = Input{directive.place(), directive.name()};
  }

  void readBorder(Directive& directive) {
    stepFor(directive, Kind::Convolution).border =
        static_cast<Border>(directive.choice("border", {"reflect", "replicate", "zero"}));
  }

  Recipe recipe_;
  std::map<std::string, int> lines_;  ///< Where each name is declared.
  std::set<std::string_view> given_;  ///< The keywords of the step so far.
  std::string_view keyword_;          ///< This and the next are of the line being read.
  std::string_view remark_;
  std::optional<Place> afterCode_;  ///< The step's first directive that has code above it and none below.
  bool first_ = true;
};

const std::array<DirectiveRule<Parser>, 14> Parser::kRules{{
    {"version", "//!version 1", &Parser::readVersion},
    {"param", "//!param float sigma = 1.5 from 0.1 to 10", &Parser::readParameter},
    {"lookup", "//!lookup palette = palette.png", &Parser::readLookup},
    {"pass", "//!pass blurred", &Parser::readPass},
    {"input", "//!input frame, previous.blurred", &Parser::readInput},
    {"format", "//!format r32f", &Parser::readFormat},
    {"size", "//!size frame.width / 2, 256", &Parser::readSize},
    {"repeat", "//!repeat 8 from seeds", &Parser::readRepeat},
    {"pyramid", "//!pyramid level", &Parser::readPyramid},
    {"levels", "//!levels 4", &Parser::readLevels},
    {"ratio", "//!ratio 1.5", &Parser::readRatio},
    {"convolve", "//!convolve blurred", &Parser::readConvolution},
    {"kernel", "//!kernel disc", &Parser::readKernel},
    {"border", "//!border replicate", &Parser::readBorder},
}};

}  // namespace

Recipe parseRecipe(const std::string& file, std::string_view text, const engine::ShaderFiles& includes) {
  Parser parser(file);
  for (const engine::SourceLine& line : engine::linesOf(file, text)) parser.read(line);
  Recipe recipe = parser.finish();
  linkRecipe(recipe);

  engine::Includer includer(includes, std::filesystem::path(file).parent_path());
  recipe.sharedCode = checkedCode(includer.expand(recipe.sharedCode));
  for (StepRecipe& step : recipe.steps) step.code = checkedCode(includer.expand(step.code));
  requirePassFunctions(recipe);
  return recipe;
}

}  // namespace fragsight::user
