#include <fcntl.h>
#include <unistd.h>

#include <cctype>
#include <csignal>
#include <iostream>
#include <map>
#include <sstream>

#include "apps/cli/commands.hpp"
#include "apps/cli/pipeline_flags.hpp"
#include "engine/cuda_status.hpp"
#include "engine/device.hpp"
#include "toolkit/media/urls.hpp"

namespace fragsight::cli {

namespace {

template <typename Enum>
void addChoiceFlag(CLI::App& command, const Option& option, Enum& chosen) {
  addFlag(command, option, {}, [option, &chosen](const Value& value) {
    chosen = static_cast<Enum>(indexOfChoice(option.name, option.choices, value));
  });
}

}  // namespace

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

void addExecutorFlag(CLI::App& command, Executor& executor) { addChoiceFlag(command, executorOption(), executor); }
void addCudaFlag(CLI::App& command, Cuda& cuda) { addChoiceFlag(command, cudaOption(), cuda); }

namespace {

/// CLI11 would take 010 for octal.
void readIntegersAsDecimal(CLI::App& command) {
  const auto withoutLeadingZeros = [](std::string text) {
    const std::size_t first = std::min(text.find_first_not_of(" +-"), text.size());
    while (text[first] == '0' && std::isdigit(static_cast<unsigned char>(text[first + 1])) != 0) text.erase(first, 1);
    return text;
  };
  for (CLI::Option* option : command.get_options()) {
    const std::string type = option->get_type_name();
    if (type.starts_with("INT") || type.starts_with("UINT")) option->transform(withoutLeadingZeros);
  }
  for (CLI::App* subcommand : command.get_subcommands({})) readIntegersAsDecimal(*subcommand);
}

/// Otherwise the next file to be opened would take a closed stream's number, and receive what was meant for it.
void fillClosedStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // Opened for reading, so that writing results to it fails.
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

/// A URL in the wrong place would be quoted in the complaint.
std::string withoutPasswords(std::string message, const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) {
    const std::size_t scheme = argument.find("://");
    if (scheme == std::string::npos) continue;
    const std::string url = argument.substr(scheme);
    const std::string shown = media::withoutPassword(url);
    for (std::size_t at = 0; (at = message.find(url, at)) != std::string::npos; at += shown.size())
      message.replace(at, url.size(), shown);
  }
  return message;
}

ExitStatus run(int argc, char** argv) {
  ExitStatus status = ExitStatus::Success;
  CLI::App app("Computer vision as multi-pass GLSL.", "fragsight");
  app.set_version_flag("--version", FRAGSIGHT_VERSION);
  app.require_subcommand(0, 1);
  addBatchCommands(app, status);
  addAssociateCommand(app, status);
  addViewCommands(app, status);
  CLI::App& train = *app.add_subcommand("train", "Train a model")->require_subcommand(1);
  addTrainDetectorCommand(train);
  addTrainScenesCommand(train);
  addEvalCommand(app, status);
  addShaderTestCommand(*app.get_subcommand("shader"), status);
  addNetworkCommands(*app.get_subcommand("network"), status);
  addModelsCommands(app);
  addInfoCommand(app, status);
  readIntegersAsDecimal(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream message;
    const int code = app.exit(error, std::cout, message);
    std::cerr << withoutPasswords(message.str(), {argv, argv + argc});
    return code == 0 ? ExitStatus::Success : ExitStatus::CouldNotStart;
  }
  if (!app.get_subcommands().empty()) return status;
  std::cerr << app.help();
  return ExitStatus::CouldNotStart;
}

}  // namespace
}  // namespace fragsight::cli

int main(int argc, char** argv) {
  fragsight::cli::fillClosedStreams();
  fragsight::engine::Device::keepCurrentOnThisThread();
  // A closed pipe or a quota is then a failed write, and videos are still finished.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  try {
    return static_cast<int>(fragsight::cli::run(argc, argv));
  } catch (const std::exception& error) {
    std::cerr << "fragsight: " << fragsight::cli::withoutPasswords(error.what(), {argv, argv + argc}) << '\n';
    return static_cast<int>(fragsight::cli::ExitStatus::CouldNotStart);
  }
}
