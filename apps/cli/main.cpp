#include <csignal>
#include <iostream>
#include <map>

#include "apps/cli/commands.hpp"
#include "engine/cuda_status.hpp"

namespace fragsight::cli {

Context contextFor(const EngineFlags& flags, Cuda cuda) {
  Context context = Context::headless(flags.device);
  engine::shrinkCudaStacks(context, cuda);
  return context;
}

void addDeviceFlag(CLI::App& command, std::optional<int>& device) {
  command.add_option("--device", device, "As `fragsight info` lists them; by default a GPU before software");
}

void addEngineFlags(CLI::App& command, EngineFlags& flags) {
  addDeviceFlag(command, flags.device);
  addExecutorFlag(command, flags.executor);
}

void addExecutorFlag(CLI::App& command, Executor& executor) {
  static const std::map<std::string, Executor> kExecutors{
      {"auto", Executor::Auto}, {"fragment", Executor::Fragment}, {"compute", Executor::Compute}};
  command
      .add_option_function<std::string>(
          "--executor", [&executor](const std::string& name) { executor = kExecutors.at(name); },
          "How passes are run; by default the fastest")
      ->transform(CLI::IsMember(kExecutors, CLI::ignore_case));
}

void addCudaFlag(CLI::App& command, Cuda& cuda) {
  static const std::map<std::string, Cuda> kChoices{{"auto", Cuda::Auto}, {"on", Cuda::On}, {"off", Cuda::Off}};
  command
      .add_option_function<std::string>(
          "--cuda", [&cuda](const std::string& name) { cuda = kChoices.at(name); },
          "By default it is used where it can be")
      ->transform(CLI::IsMember(kChoices, CLI::ignore_case));
}

namespace {

ExitStatus run(int argc, char** argv) {
  ExitStatus status = ExitStatus::Success;
  CLI::App app("Computer vision as multi-pass GLSL.", "fragsight");
  app.set_version_flag("--version", FRAGSIGHT_VERSION);
  app.require_subcommand(0, 1);
  addDetectCommands(app, status);
  addFacesCommand(app, status);
  addLimbsCommand(app, status);
  addTrackCommand(app, status);
  addScenesCommand(app, status);
  addViewCommands(app, status);
  CLI::App& train = *app.add_subcommand("train", "Train a model")->require_subcommand(1);
  addTrainDetectorCommand(train);
  addTrainScenesCommand(train);
  addEvalCommand(app, status);
  addShaderCommands(app, status);
  addInfoCommand(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::Success : ExitStatus::CouldNotStart;
  }
  if (!app.get_subcommands().empty()) return status;
  std::cerr << app.help();
  return ExitStatus::CouldNotStart;
}

}  // namespace
}  // namespace fragsight::cli

int main(int argc, char** argv) {
  // A closed pipe or a quota is then a failed write, and videos are still finished.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  try {
    return static_cast<int>(fragsight::cli::run(argc, argv));
  } catch (const std::exception& error) {
    std::cerr << "fragsight: " << error.what() << '\n';
    return static_cast<int>(fragsight::cli::ExitStatus::CouldNotStart);
  }
}
