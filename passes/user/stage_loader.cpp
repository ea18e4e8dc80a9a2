#include "passes/user/stage_loader.hpp"

#include "engine/format.hpp"
#include "passes/catalog.hpp"
#include "passes/common/model_cache.hpp"
#include "passes/user/parameters.hpp"
#include "passes/user/spec.hpp"

namespace fragsight::user {
namespace {

namespace fs = std::filesystem;
using Sought = std::set<fs::path>;

/// A file beside the pipeline, or else the name of a model that is shipped or downloaded.
std::string modelNamed(const std::string& typed, const fs::path& beside, Sought& sought) {
  std::error_code missing;
  if (!fs::exists(beside, missing) && typed.find_first_of("./") == std::string::npos) return typed;
  if (!fs::exists(beside, missing) && publishedModel(typed) != nullptr) return typed;
  sought.insert(beside);
  return beside;
}

const Spec& commandNamed(const std::string& name) {
  Names names;
  for (const Spec* spec : commands()) {
    if (spec->name == name) return *spec;
    names.push_back(spec->name);
  }
  fail(ErrorKind::Argument, "there is no pipeline '{}'; {}", name, suggestion(name, names));
}

/// The options are those that the command has a flag for, but for what the whole pipeline settles.
const Option& optionNamed(const Spec& spec, const std::string& name) {
  Names names;
  for (const Option& option : spec.options) {
    if (option.flag.empty() || option.batchOnly || option.name == "executor" || option.name == "outputs") continue;
    if (option.name == name) return option;
    names.push_back(option.name);
  }
  fail(ErrorKind::Argument, "{} has no option '{}'; {}", spec.command(), name, suggestion(name, names));
}

Value valueFor(const Option& option, const std::string& typed) {
  if (option.parse != nullptr) return option.parse({typed});
  if (option.type == Option::Type::Choice) return lowerCased(typed);
  const double number = parseValue(typed);
  requireRange(option.name.c_str(), number, option.limits.lowest, option.limits.highest);
  if (option.type != Option::Type::Number && number != std::floor(number))
    fail(ErrorKind::Argument, "{} is {:g}; it must be a whole number", option.name, number);
  if (option.type == Option::Type::Bool) return number != 0;
  const Value value = option.type == Option::Type::Integer ? toValue(std::llround(number)) : number;
  option.check(value);
  return value;
}

void loadShader(Recipe& recipe, StageRecipe& stage, Sought& sought) {
  if (!stage.model) fail(ErrorKind::Argument, "the stage has no shader; put a line such as //!file blur.glsl below it");
  auto& own = std::any_cast<ShaderSettings&>(stage.settings);
  own.file = stage.model->value;
  own.nested = true;
  sought.insert(own.file);
  try {
    stage.spec->source->read(stage.settings);
  } catch (const Error&) {
    sought.merge(own.sought);
    throw;
  }
  sought.insert(own.sought.begin(), own.sought.end());
  for (const auto& [place, name, value] : stage.options) {
    place.answerFor([&, &name = name, &value = value] {
      for (const auto& [part, number] : assignmentsFor(name, parseValues(value)))
        stage.spec->set(stage.settings, part, number);
    });
  }
  const Names last = own.recipe->outputsFor({});
  if (last.empty() || engine::traitsOf(own.recipe->textures[own.recipe->textureIndex(last.front())].format).component !=
                          engine::Component::Float)
    fail(ErrorKind::Argument, "{} does not end in a picture; end it with a pass of floats or 8 bits", own.file);
  if (!own.recipe->fragment && !own.recipe->furtherInputNames().empty())
    fail(ErrorKind::Argument, "{} has a further input, and a stage has only one; make its passes part of this file",
         own.file);
  own.outputs = Names();
  recipe.needsHistory |= own.recipe->usesHistory();
  recipe.needsTime |= own.recipe->needsTime;
}

void loadFromCatalogue(const Place& start, StageRecipe& stage, Sought& sought) {
  const Place& place = stage.model ? stage.model->place : start;
  const std::string model = stage.model ? modelNamed(stage.model->name, stage.model->value, sought) : "default";
  if (const Spec* variant = variantOf(*stage.spec); variant != nullptr && namesNetwork(model)) stage.spec = variant;
  const Spec& spec = *stage.spec;
  if (stage.model && !spec.model) place.fail("{} takes no model; remove this line", spec.name);
  if (!stage.model && spec.model && spec.model->standard.empty())
    place.fail("{} needs a model; put //!model FILE below this line", spec.name);
  stage.settings = spec.defaults;
  for (const StageRecipe::Line& line : stage.options) {
    line.place.answerFor([&] {
      const Option& option = optionNamed(spec, line.name);
      const bool isModel = option.type == Option::Type::Model;
      const fs::path beside = fs::path(line.place.file).parent_path() / line.value;
      option.set(stage.settings, valueFor(option, isModel ? modelNamed(line.value, beside, sought) : line.value));
    });
  }
  if (spec.model) place.answerFor([&] { spec.model->load(stage.settings, model); });
}

}  // namespace

void loadStages(Recipe& recipe, bool nested, Sought& sought) {
  for (StepRecipe& step : recipe.steps) {
    if (step.kind != StepRecipe::Kind::Stage) continue;
    StageRecipe& stage = step.stage;
    stage.spec = step.place.answerFor([&] { return &commandNamed(stage.command); });
    stage.settings = stage.spec->defaults;
    const bool tracks = stage.spec->history == Spec::History::Objects;
    if (tracks == stage.boxes.empty()) {
      step.place.fail("{}", tracks ? "say what to track in the first frame, with //!box X, Y, WIDTH, HEIGHT"
                                   : "only a tracker takes a //!box; remove it");
    }
    recipe.needsHistory |= tracks;
    if (!stage.spec->source) {
      loadFromCatalogue(step.place, stage, sought);
    } else if (nested) {
      step.place.fail("a shader that is a stage cannot have another as its own; make both stages of one file");
    } else {
      step.place.answerFor([&] { loadShader(recipe, stage, sought); });
    }
  }
}

}  // namespace fragsight::user
