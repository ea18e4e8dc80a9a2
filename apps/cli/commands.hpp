#pragma once

#include <CLI/CLI.hpp>
#include <optional>

#include <fragsight/context.hpp>

// This folder is the `fragsight` program. A pipeline's commands and flags come from its spec, so no file here names
// one.
namespace fragsight::cli {

enum class ExitStatus { Success = 0, InputFailed = 1, CouldNotStart = 2 };

// Each adds subcommands that, when chosen, run during parsing and set `status`.
void addInfoCommand(CLI::App& app, ExitStatus& status);
void addBatchCommands(CLI::App& app, ExitStatus& status);
void addAssociateCommand(CLI::App& app, ExitStatus& status);
void addEvalCommand(CLI::App& app, ExitStatus& status);
void addModelsCommands(CLI::App& app);
void addNetworkCommands(CLI::App& network, ExitStatus& status);
void addShaderTestCommand(CLI::App& shader, ExitStatus& status);
void addViewCommands(CLI::App& app, ExitStatus& status);
void addTrainDetectorCommand(CLI::App& train);
void addTrainScenesCommand(CLI::App& train);

struct EngineFlags {
  std::optional<int> device;
  Executor executor = Executor::Auto;
};

/// For a command that may use CUDA, and owns the process.
Context contextFor(const EngineFlags& flags, Cuda cuda);

void addDeviceFlag(CLI::App& command, std::optional<int>& device);
void addExecutorFlag(CLI::App& command, Executor& executor);
void addCudaFlag(CLI::App& command, Cuda& cuda);
void addEngineFlags(CLI::App& command, EngineFlags& flags);

}  // namespace fragsight::cli
