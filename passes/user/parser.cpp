#include <algorithm>
#include <array>
#include <set>

#include "engine/format.hpp"
#include "passes/user/code_checks.hpp"
#include "passes/user/dialects/dialects.hpp"
#include "passes/user/parameters.hpp"
#include "passes/user/recipe.hpp"

namespace fragsight::user {
namespace {

using Kind = StepRecipe::Kind;

constexpr std::size_t kMaxTextures = 256;
constexpr int kMaxLevels = 64;
constexpr int kDefaultLevels = 4;
constexpr int kDefaultBins = 256;
constexpr int kMaxBins = 4096;
constexpr int kDefaultCapacity = 10'000;

constexpr std::array kFormats{Format::R8,       Format::RGBA8,   Format::R32F,   Format::RG32F,
                              Format::RGBA32F,  Format::R16UI,   Format::R32UI,  Format::RG32UI,
                              Format::RGBA32UI, Format::RGBA32I, Format::RGBA16F};
constexpr std::array kKindNames{"pass",    "pyramid",   "convolve", "sum",  "minimum",
                                "maximum", "histogram", "list",     "stage"};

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
      recipe_.textures.front().place.fail(
          "the file has no pass, and no main or mainImage; put //!pass NAME above each function `pass`");
    endStep();
    return std::move(recipe_);
  }

 private:
  static const std::array<DirectiveRule<Parser>, 30> kRules;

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
    recipe_.steps.back().count = kind == Kind::Histogram ? kDefaultBins : kDefaultCapacity;
    given_.clear();
    over_.clear();
  }

  template <Kind Which>
  void readStep(Directive& directive) {
    beginStep(directive, Which);
  }

  void endStep() {
    StepRecipe& step = recipe_.steps.back();
    const char* kind = kKindNames[static_cast<int>(step.kind)];
    if (step.kind == Kind::Stage && step.inputs.empty()) step.inputs.push_back({step.place, "frame"});
    if (step.kind != Kind::Pass && step.inputs.size() != 1)
      step.place.fail("//!{} takes one image; put a line such as //!input frame below it", kind);
    if (step.kind != Kind::Pass && !step.code.empty()) {
      Place{step.place.file, step.code.front().number}.fail(
          "this code is under //!{}, which has none; put //!pass NAME above it", kind);
    }
    if (step.kind == Kind::Convolution && !step.kernel)
      step.place.fail("the convolution has no kernel; put //!kernel NAME below it, naming a pass or a lookup");
    if (!over_.empty()) return repeatOverLevels();
    if (step.kind == Kind::Pyramid) recipe_.levelCounts[step.name] = step.levels;
    addTextures(step);
  }

  /// Requires the last step.
  void addTextures(StepRecipe& step) {
    step.target = static_cast<int>(recipe_.textures.size());
    const auto add = [&](const Place& place, const std::string& name) {
      if (name != step.name) claim(place, name);
      addTexture({.place = place, .name = name, .step = static_cast<int>(recipe_.steps.size()) - 1});
    };
    for (int level = 0; level < step.levels; ++level)
      add(step.place, step.kind == Kind::Pyramid ? step.name + std::to_string(level) : step.name);
    for (const StageRecipe::Line& tensor : step.stage.tensors) add(tensor.place, tensor.name);
    step.levels += static_cast<int>(step.stage.tensors.size());
  }

  /// Puts a step for each level in the last one's place, the coarsest first.
  void repeatOverLevels() {
    const StepRecipe pass = std::move(recipe_.steps.back());
    recipe_.steps.pop_back();
    if (pass.width) pass.width->place().fail("a pass under //!over has each level's size; remove //!size");
    const int levels = recipe_.levelCounts[pass.name] = recipe_.levelCounts.at(over_);
    for (int level = levels - 1; level >= 0; --level) {
      StepRecipe& step = recipe_.steps.emplace_back(pass);
      step.name += std::to_string(level);
      step.level = level;
      step.width.emplace(step.place, over_ + std::to_string(level));
      claim(step.place, step.name);
      addTextures(step);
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

  void readVersion(Directive& directive) {
    recipe_.version = directive.version(kPipelineVersion);
    if (!first_) directive.place().fail("//!version comes before every other directive; move it up");
  }

  void readParameter(Directive& directive) {
    static const Names kTypes{"float", "int",    "bool",   "uint",   "vec2",   "vec3",   "vec4",   "ivec2",  "ivec3",
                              "ivec4", "uvec2",  "uvec3",  "uvec4",  "bvec2",  "bvec3",  "bvec4",  "mat2",   "mat3",
                              "mat4",  "mat2x3", "mat2x4", "mat3x2", "mat3x4", "mat4x2", "mat4x3", "colour", "color"};
    const Place& place = directive.place();
    const std::string& typed = kTypes[directive.choice("parameter's type", kTypes)];
    const bool colour = typed.starts_with("colo");
    UniformRecipe uniform{place, directive.name(), GlslType::named(colour ? "vec4" : typed).value_or(GlslType())};
    claim(place, uniform.name);
    requireGlslName(place, uniform.name);
    if (directive.accept("[")) {
      uniform.type.length = directive.wholeNumber(1, 4096);
      directive.expect("]");
    }
    directive.expect("=");
    Numbers values = uniform.type.isScalar() ? Numbers{directive.number()} : directive.numbers();
    if (colour && values.size() == 3) values.push_back(1);
    Range range = colour ? Range{0, 1} : Range();
    if (typed != "bool" && directive.accept("from")) {
      range.lowest = directive.number();
      directive.expect("to");
      range.highest = directive.number();
    }
    directive.expectEnd();
    addParameter(recipe_, std::move(uniform), std::move(values), {range}, std::string(remark_));
  }

  void readImage(Directive& directive) {
    for (const std::string& name : directive.names()) {
      claim(directive.place(), name);
      addTexture({.place = directive.place(), .name = name, .role = TextureRecipe::Role::Bound});
    }
  }

  void readLookup(Directive& directive) {
    const std::string name = directive.name();
    claim(directive.place(), name);
    directive.expect("=");
    addTexture({.place = directive.place(), .name = name, .lookup = directive.path()});
  }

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
    const bool ofPyramid = !recipe_.steps.empty() && recipe_.steps.back().kind == Kind::Pyramid;
    stepFor(directive, ofPyramid ? Kind::Pyramid : Kind::Pass).format = kFormats[directive.choice("format", names)];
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

  void readOver(Directive& directive) {
    stepFor(directive, Kind::Pass);
    over_ = directive.name();
    if (!recipe_.levelCounts.contains(over_))
      directive.place().fail("there is no pyramid '{}' above this pass; declare it there with //!pyramid", over_);
  }

  void readBins(Directive& directive) {
    stepFor(directive, Kind::Histogram).count = directive.wholeNumber(1, kMaxBins);
  }

  void readRange(Directive& directive) {
    StepRecipe& step = stepFor(directive, Kind::Histogram);
    step.low = directive.number();
    directive.expect("to");
    step.high = directive.number();
    if (step.low < -1e30 || step.high > 1e30 || static_cast<float>(step.low) >= static_cast<float>(step.high))
      directive.place().fail("the range must go upward, and lie within -1e30 to 1e30");
  }

  void readCapacity(Directive& directive) {
    stepFor(directive, Kind::List).count = directive.wholeNumber(1, kMaxListLength);
  }

  void readStage(Directive& directive) {
    beginStep(directive, Kind::Stage);
    directive.expect("=");
    recipe_.steps.back().stage.command = lowerCased(directive.name());
    recipe_.steps.back().count = kMaxListLength;
  }

  void readModel(Directive& directive) {
    const std::string typed(Directive(directive).rest());
    stepFor(directive, Kind::Stage).stage.model = {directive.place(), typed, directive.path()};
  }

  /// The stage to which a directive that may repeat belongs.
  StageRecipe& stageFor(const Directive& directive) {
    given_.erase(keyword_);
    return stepFor(directive, Kind::Stage).stage;
  }

  static StageRecipe::Line assignment(Directive& directive) {
    const std::string name = directive.name();
    directive.expect("=");
    if (directive.atEnd()) directive.failExpecting("a value");
    return {directive.place(), name, std::string(directive.rest())};
  }

  void readOption(Directive& directive) { stageFor(directive).options.push_back(assignment(directive)); }

  void readTensor(Directive& directive) {
    StageRecipe& stage = stageFor(directive);
    if (stage.command != "network") directive.place().fail("only a network has tensors; remove this line");
    stage.tensors.push_back(assignment(directive));
  }

  void readBox(Directive& directive) {
    StageRecipe& stage = stageFor(directive);
    const Numbers box = directive.numbers();
    if (box.size() != 4) directive.failExpecting("x, y, width and height");
    stage.boxes.emplace_back(cv::Rect2d(box[0], box[1], box[2], box[3]));
  }

  Recipe recipe_;
  std::string over_;                  ///< The pyramid over whose levels the last pass runs, if any.
  std::map<std::string, int> lines_;  ///< Where each name is declared.
  std::set<std::string_view> given_;  ///< The keywords of the step so far.
  std::string_view keyword_;          ///< This and the next are of the line being read.
  std::string_view remark_;
  std::optional<Place> afterCode_;  ///< The step's first directive that has code above it and none below.
  bool first_ = true;
};

const std::array<DirectiveRule<Parser>, 30> Parser::kRules{{
    {"version", "//!version 2", &Parser::readVersion},
    {"param", "//!param float sigma = 1.5 from 0.1 to 10", &Parser::readParameter},
    {"lookup", "//!lookup palette = palette.png", &Parser::readLookup},
    {"pass", "//!pass blurred", &Parser::readStep<Kind::Pass>},
    {"input", "//!input frame, previous.blurred", &Parser::readInput},
    {"format", "//!format r32f", &Parser::readFormat},
    {"size", "//!size frame.width / 2, 256", &Parser::readSize},
    {"repeat", "//!repeat 8 from seeds", &Parser::readRepeat},
    {"pyramid", "//!pyramid level", &Parser::readStep<Kind::Pyramid>},
    {"levels", "//!levels 4", &Parser::readLevels},
    {"ratio", "//!ratio 1.5", &Parser::readRatio},
    {"convolve", "//!convolve blurred", &Parser::readStep<Kind::Convolution>},
    {"kernel", "//!kernel disc", &Parser::readKernel},
    {"border", "//!border replicate", &Parser::readBorder},
    {"image", "//!image right", &Parser::readImage},
    {"over", "//!over level", &Parser::readOver},
    {"sum", "//!sum total", &Parser::readStep<Kind::Sum>},
    {"minimum", "//!minimum darkest", &Parser::readStep<Kind::Minimum>},
    {"maximum", "//!maximum brightest", &Parser::readStep<Kind::Maximum>},
    {"histogram", "//!histogram counts", &Parser::readStep<Kind::Histogram>},
    {"bins", "//!bins 64", &Parser::readBins},
    {"range", "//!range 0 to 1", &Parser::readRange},
    {"list", "//!list corners", &Parser::readStep<Kind::List>},
    {"capacity", "//!capacity 500", &Parser::readCapacity},
    {"stage", "//!stage walkers = people", &Parser::readStage},
    {"model", "//!model selfie.onnx", &Parser::readModel},
    {"file", "//!file gaussian.glsl", &Parser::readModel},
    {"set", "//!set threshold = 0.5", &Parser::readOption},
    {"tensor", "//!tensor depth = output_1", &Parser::readTensor},
    {"box", "//!box 40, 30, 100, 80", &Parser::readBox},
}};

}  // namespace

Recipe parseRecipe(const std::string& file, std::string_view text, const engine::ShaderFiles& includes) {
  const engine::SourceLines lines = engine::linesOf(file, text);
  if (std::optional<Recipe> shader = parseDialect(file, text, lines, includes)) return std::move(*shader);
  Parser parser(file);
  for (const engine::SourceLine& line : lines) parser.read(line);
  Recipe recipe = parser.finish();
  linkRecipe(recipe);

  engine::Includer includer(includes, std::filesystem::path(file).parent_path());
  Preprocessor shared;
  recipe.sharedCode = checkedCode(includer.expand(recipe.sharedCode), shared);
  for (StepRecipe& step : recipe.steps) {
    Preprocessor own = shared;
    step.code = checkedCode(includer.expand(step.code), own);
  }
  requirePassFunctions(recipe);
  return recipe;
}

}  // namespace fragsight::user
