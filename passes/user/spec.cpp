#include "passes/user/spec.hpp"

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "passes/user/directive.hpp"
#include "passes/user/files.hpp"

namespace fragsight {
namespace {

ShaderSettings& shaderSettingsIn(Settings& settings) { return std::any_cast<ShaderSettings&>(settings); }

void readRecipe(ShaderSettings& own, user::Files files) {
  try {
    own.recipe = std::make_shared<const user::Recipe>(files.readRecipe(own.file));
  } catch (const Error&) {
    own.sought.insert(files.sought().begin(), files.sought().end());
    throw;
  }
  own.sought = files.sought();
  own.contents = files.contents();
}

/// The declared parameters, with the values that are set.
std::vector<ShaderParameter> parametersIn(const ShaderSettings& own) {
  std::vector<ShaderParameter> parameters = own.recipe->parameters;
  for (const auto& [name, value] : own.parameters) user::setParameter(parameters, name, value);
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
    user::setParameter(trial, name, value);
    own.parameters[std::string(name)] = value;
  };
  const auto outputs = [](const Settings& settings) {
    const auto& own = std::any_cast<const ShaderSettings&>(settings);
    return own.recipe->outputsFor(own.outputs);
  };
  return {".glsl", read, reread, files, setParameter, outputs};
}

Value parseAssignments(const Names& typed) {
  NamedNumbers values;
  for (const std::string_view assignment : typed) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos)
      fail(ErrorKind::Argument, "--set {} is not NAME=VALUE; write it as --set sigma=1.5", assignment);
    values.emplace_back(trimmed(assignment.substr(0, equals)), user::parseValue(assignment.substr(equals + 1)));
  }
  return values;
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
  static const Spec kSpec{
      .name = "shader",
      .verb = "run",
      .help = "Use a GLSL pipeline of your own",
      .details =
          "It takes uint8 or float32 images, and gives textures by name, with red first. The file, its includes and "
          "its lookups are read when the pipeline is made, and travel in a pickle.",
      .type = "ShaderPipeline",
      .method = "run",
      .history = Spec::History::Possible,
      .defaults = ShaderSettings(),
      .source = shaderSource(),
      .options = shaderOptions(),
      .addControls = addParameterControls,
      .schema = texturesSchema(),
      .make = makeShaderPipeline};
  return kSpec;
}

}  // namespace fragsight
