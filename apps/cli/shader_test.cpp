#include <memory>

#include "apps/cli/commands.hpp"
#include "toolkit/regression/shader_tests.hpp"

namespace fragsight::cli {
namespace {

ExitStatus statusOf(regression::Verdict::Kind worst) {
  if (worst == regression::Verdict::Kind::Passed) return ExitStatus::Success;
  return worst == regression::Verdict::Kind::Failed ? ExitStatus::InputFailed : ExitStatus::CouldNotStart;
}

}  // namespace

void addShaderTestCommand(CLI::App& shader, ExitStatus& status) {
  const auto settings = std::make_shared<regression::ShaderTestSettings>();
  CLI::App& command = *shader.add_subcommand("test", "Compare its textures with golden files, under both executors");
  command.add_option("pipelines", settings->paths, "GLSL files with a .test file beside them, or folders")->required();
  command.add_option("--case", settings->cases, "Run only this case; may repeat")->allow_extra_args(false);
  command.add_flag("--update", settings->update, "Rewrite the goldens that have changed");
  command.add_option("--junit", settings->junit, "Write a JUnit report to this .xml file");
  command.add_option("--failures", settings->failures, "The folder for pictures of failures; by default NAME.failures");
  addDeviceFlag(command, settings->device);
  command.callback([settings, &status] { status = statusOf(regression::runShaderTests(*settings)); });
}

}  // namespace fragsight::cli
