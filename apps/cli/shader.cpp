#include <memory>

#include "apps/cli/runner.hpp"
#include "apps/regression/shader_run.hpp"
#include "apps/regression/shader_tests.hpp"
#include "engine/fail.hpp"

namespace fragsight::cli {
namespace {

struct ShaderFlags {
  RunFlags run;
  regression::ShaderRunSettings shader;
};

ExitStatus runShader(const ShaderFlags& flags) {
  if (flags.run.settings.saveFolder == "") fail(ErrorKind::Argument, "--save needs a folder's name");
  if (!flags.shader.png.empty() && !flags.run.settings.saveFolder && !flags.run.settings.drawFolder)
    fail(ErrorKind::Argument, "--png needs a folder; add --save DIR or --draw DIR");
  const Context context = contextFor(flags.run, Cuda::Off);
  return runPipeline(flags.run, regression::shaderPipelineOf(context, flags.run.engine.executor, flags.shader));
}

void addRunCommand(CLI::App& shader, ExitStatus& status) {
  const auto flags = std::make_shared<ShaderFlags>();
  regression::ShaderRunSettings& settings = flags->shader;
  CLI::App& command = *shader.add_subcommand("run", "Run it on images and video");
  command.add_option("pipeline", settings.file, "The GLSL file")->required();
  command.add_option("--set", settings.assignments, "Give a parameter a value; may repeat")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  CLI::Option* save = command.add_option("--save", flags->run.settings.saveFolder,
                                         "The folder for textures; by default the last pass's goes there as PNG");
  const auto addTextures = [&](const char* flag, std::vector<std::string>& names, const char* help) {
    return command.add_option(flag, names, help)->type_name("NAME")->delimiter(',')->allow_extra_args(false);
  };
  addTextures("--png", settings.png, "Save or draw this texture as a picture; may repeat");
  addTextures("--npy", settings.npy, "Save this texture's exact values; may repeat")->needs(save);
  command.add_flag("--time", settings.timed, "Report each pass's time");
  command.add_flag("--sequence", settings.oneSequence, "Take all inputs as the frames of one video");
  addRunFlags(command, flags->run);
  command.callback([flags, &status] { status = runShader(*flags); });
}

ExitStatus statusOf(regression::Verdict::Kind worst) {
  if (worst == regression::Verdict::Kind::Passed) return ExitStatus::Success;
  return worst == regression::Verdict::Kind::Failed ? ExitStatus::InputFailed : ExitStatus::CouldNotStart;
}

void addTestCommand(CLI::App& shader, ExitStatus& status) {
  const auto settings = std::make_shared<regression::ShaderTestSettings>();
  CLI::App& command = *shader.add_subcommand("test", "Compare its textures with golden files, under both executors");
  command.add_option("pipelines", settings->paths, "GLSL files with a .test file beside them, or folders")->required();
  command.add_option("--case", settings->cases, "Run only this case; may repeat")->allow_extra_args(false);
  command.add_flag("--update", settings->update, "Rewrite the goldens");
  command.add_option("--junit", settings->junit, "Write a JUnit report to this .xml file");
  command.add_option("--failures", settings->failures, "The folder for pictures of failures; by default NAME.failures");
  addDeviceFlag(command, settings->device);
  command.callback([settings, &status] { status = statusOf(regression::runShaderTests(*settings)); });
}

}  // namespace

void addShaderCommands(CLI::App& app, ExitStatus& status) {
  CLI::App& shader = *app.add_subcommand("shader", "Run or test a GLSL pipeline of your own")->require_subcommand(1);
  addRunCommand(shader, status);
  addTestCommand(shader, status);
}

}  // namespace fragsight::cli
