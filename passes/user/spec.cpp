#include "passes/user/spec.hpp"

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "passes/user/directive.hpp"
#include "passes/user/files.hpp"
#include "passes/user/findings.hpp"
#include "passes/user/parameters.hpp"
#include "passes/user/stage_loader.hpp"

namespace fragsight {
namespace {

ShaderSettings& shaderSettingsIn(Settings& settings) { return std::any_cast<ShaderSettings&>(settings); }

void readRecipe(ShaderSettings& own, user::Files files) {
  std::set<std::filesystem::path> ofStages;
  try {
    user::Recipe recipe = files.readRecipe(own.file);
    user::loadStages(recipe, own.nested, ofStages);
    own.recipe = std::make_shared<const user::Recipe>(std::move(recipe));
  } catch (const Error&) {
    own.sought.insert(files.sought().begin(), files.sought().end());
    own.sought.merge(ofStages);
    throw;
  }
  own.sought = files.sought();
  own.sought.merge(ofStages);
  own.contents = files.contents();
}

/// The declared parameters, with the values that are set.
std::vector<ShaderParameter> parametersIn(const ShaderSettings& own) {
  std::vector<ShaderParameter> parameters = own.recipe->parameters;
  for (const auto& [name, value] : own.parameters) user::setParameter(*own.recipe, parameters, name, value);
  return parameters;
}

SourceSpec shaderSource() {
  const auto read = [](Settings& settings) {
    ShaderSettings& own = shaderSettingsIn(settings);
    if (!own.recipe) readRecipe(own, own.contents.empty() ? user::Files() : user::Files(own.contents));
    parametersIn(own);
    std::ignore = own.recipe->outputsFor(own.outputs);
  };
  const auto reread = [](Settings& settings) {
    ShaderSettings& own = shaderSettingsIn(settings);
    readRecipe(own, {});
    static_cast<ShaderOptions&>(own) = own.recipe->optionsThatSuit(static_cast<const ShaderOptions&>(own));
  };
  const auto files = [](const Settings& settings) {
    const auto& sought = std::any_cast<const ShaderSettings&>(settings).sought;
    return std::vector(sought.begin(), sought.end());
  };
  const auto setParameter = [](Settings& settings, std::string_view name, double value) {
    ShaderSettings& own = shaderSettingsIn(settings);
    std::vector<ShaderParameter> trial = own.recipe->parameters;
    user::setParameter(*own.recipe, trial, name, value);
    own.parameters[std::string(name)] = value;
  };
  const auto outputs = [](const Settings& settings) {
    const auto& own = std::any_cast<const ShaderSettings&>(settings);
    return own.recipe->outputsFor(own.outputs);
  };
  return {".glsl", read, reread, files, setParameter, outputs, {".frag", ".fs", ".fsh", ".isf"}};
}

Value parseAssignments(const Names& typed) {
  NamedNumbers values;
  for (const std::string_view assignment : typed) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos)
      fail(ErrorKind::Argument, "--set {} is not NAME=VALUE; write it as --set sigma=1.5", assignment);
    const std::string name(trimmed(assignment.substr(0, equals)));
    std::ranges::move(user::assignmentsFor(name, user::parseValues(assignment.substr(equals + 1))),
                      std::back_inserter(values));
  }
  return values;
}

Value parseMouse(const Names& typed) {
  const std::vector<float> place = numbersTyped(typed.back()).value_or(std::vector<float>());
  if (place.size() != 2 || std::max(std::abs(place[0]), std::abs(place[1])) > 1e6)
    fail(ErrorKind::Argument, "--mouse {} is not X,Y; write it as 320,240", typed.back());
  return Numbers{std::floor(place[0]), std::floor(place[1])};
}

Schema shaderSchema() {
  const auto stages = [](const ShaderFrameItem& item) {
    StageValues values(item.stages.size());
    std::ranges::transform(item.stages, values.begin(), &user::StageResult::value);
    return values.empty() ? std::nullopt : std::optional(values);
  };
  return texturesSchema<ShaderFrameItem>({{{.name = "stages", .type = Field::Type::Stages, .optional = true}, stages}});
}

Drawing drawStages(const Result& result, cv::Size picture) {
  Drawing drawing;
  for (const user::StageResult& stage : result.items<ShaderFrameItem>().front().stages)
    user::drawResult(stage, picture, drawing);
  return drawing;
}

std::vector<Option> shaderOptions() {
  using Own = ShaderSettings;
  const auto getParameters = [](const Own& own) { return NamedNumbers(own.parameters.begin(), own.parameters.end()); };
  const auto setParameters = [](Own& own, const Value& value) {
    own.parameters.clear();
    for (const auto& [name, number] : std::get<NamedNumbers>(value)) own.parameters[name] = number;
  };
  std::vector<Option> options = withEngineOptions<Own>(
      {bound<Own>(&Own::file, {.name = "file", .flag = "pipeline", .help = "The GLSL file"}),
       bound<Own>({.name = "parameters",
                   .flag = "--set",
                   .help = "Values in the place of the file's defaults",
                   .syntax = "NAME=VALUE",
                   .parse = parseAssignments},
                  Option::Type::NamedNumbers, getParameters, setParameters),
       bound<Own>(&Own::outputs,
                  {.name = "outputs", .help = "The textures that come back; by default the file's last one"}),
       bound<Own>(&Own::at, {.name = "at",
                             .flag = "--at",
                             .help = "Seconds that are added to each frame's time",
                             .noun = "the time",
                             .range = {-1e9, 1e9}}),
       bound<Own>(&Own::mouse, {.name = "mouse",
                                .flag = "--mouse",
                                .help = "The pixel on which the mouse is held down, from the top left",
                                .syntax = "X,Y",
                                .parse = parseMouse}),
       bound<Own>(&Own::filter, {.name = "filter",
                                 .flag = "--filter",
                                 .help = "How a plain, Shadertoy or ISF shader reads between pixels",
                                 .choices = {"auto", "nearest", "linear", "mipmap"}}),
       bound<Own>(&Own::wrap, {.name = "wrap",
                               .flag = "--wrap",
                               .help = "How such a shader reads beyond a picture's edge",
                               .choices = {"auto", "clamp", "repeat", "mirror"}}),
       bound<Own>(&Own::contents, {.name = "_files"})});
  addTimeFlag(options);
  return options;
}

void addParameterControls(const Settings& settings, std::vector<Control>& controls) {
  constexpr std::array kTypes{Option::Type::Number, Option::Type::Integer, Option::Type::Bool};
  for (const ShaderParameter& parameter : parametersIn(std::any_cast<const ShaderSettings&>(settings))) {
    controls.push_back(
        {.name = parameter.name,
         .type = kTypes.at(static_cast<std::size_t>(parameter.type)),
         .value = parameter.value,
         .range = {parameter.lowest, parameter.highest},
         .set = [name = parameter.name](Settings& changed,
                                        double value) { shaderSettingsIn(changed).parameters[name] = value; },
         .live = true,
         .help = parameter.description,
         .defaultValue = parameter.defaultValue});
  }
}

}  // namespace

const Spec& shaderSpec() {
  static const Spec kSpec{.name = "shader",
                          .verb = "run",
                          .help = "Use a GLSL pipeline of your own, or a plain, Shadertoy or ISF shader",
                          .details =
                              "It takes uint8, uint16 or float32 images. It gives textures by name, with red first, "
                              "and likewise what its lists and stages find. The file, its includes and "
                              "its lookups are read when the pipeline is made, and travel in a pickle.",
                          .type = "ShaderPipeline",
                          .method = "run",
                          .history = Spec::History::Possible,
                          .defaults = ShaderSettings(),
                          .source = shaderSource(),
                          .options = shaderOptions(),
                          .addControls = addParameterControls,
                          .schema = shaderSchema(),
                          .draw = drawStages,
                          .make = makeShaderPipeline};
  return kSpec;
}

}  // namespace fragsight
