#pragma once

#include <CLI/App.hpp>

#include "passes/catalog.hpp"
#include "toolkit/batch/settings.hpp"

// Turns a spec into flags, for the pipeline's own command and for `view`.
namespace fragsight::cli {

/// What the spec's command does.
std::string helpFor(const Spec& spec);

/// `take` gets the value while the command line is parsed. The help shows `standard`, unless it is empty.
CLI::Option* addFlag(CLI::App& command, const Option& option, const Value& standard,
                     const std::function<void(const Value&)>& take);

/// Adds `--input NAME=PATH`, for a shader's further inputs.
void addBindingFlag(CLI::App& command, std::map<std::string, std::string>& paths);

/// What the user has chosen for one command. It must stay where it is until the command line has been parsed.
class PipelineFlags {
 public:
  enum class Use { Batch, Viewer };

  /// Adds the flags.
  PipelineFlags(CLI::App& command, const Spec& spec, Use use);
  PipelineFlags(const PipelineFlags&) = delete;
  PipelineFlags& operator=(const PipelineFlags&) = delete;

  /// The command's own pipeline, or its variant if the model is a network.
  [[nodiscard]] const Spec& spec() const;
  /// That pipeline's settings, with the model loaded. Throws if that fails, or if a flag is the other one's.
  [[nodiscard]] Settings settings() const;
  /// What --model was given, if the spec has a model, and then what any flag for a further model was.
  [[nodiscard]] Names models() const;
  /// It is empty if the command has no --cuda.
  [[nodiscard]] std::optional<Cuda> cuda() const;
  /// The objects of --box and --quad, in the order given, which is that of their ids.
  [[nodiscard]] std::vector<batch::Outline> outlines() const;

 private:
  const CLI::App* command_;
  const Spec* spec_;
  const Spec* variant_;
  std::map<std::string, Value> given_;  ///< The keys are the flags.
  std::string model_;
};

}  // namespace fragsight::cli
