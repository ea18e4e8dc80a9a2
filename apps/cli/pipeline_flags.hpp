#pragma once

#include <CLI/App.hpp>

#include "passes/catalog.hpp"
#include "toolkit/batch/settings.hpp"

// Turns a spec into flags, for the pipeline's own command and for `view`.
namespace fragsight::cli {

/// `take` gets the value while the command line is parsed. The help shows `standard`, unless it is empty.
void addFlag(CLI::App& command, const Option& option, const Value& standard,
             const std::function<void(const Value&)>& take);

/// What the user has chosen for one pipeline. It must stay where it is until the command line has been parsed.
class PipelineFlags {
 public:
  enum class Use { Batch, Viewer };

  /// Adds the flags.
  PipelineFlags(CLI::App& command, const Spec& spec, Use use);
  PipelineFlags(const PipelineFlags&) = delete;
  PipelineFlags& operator=(const PipelineFlags&) = delete;

  /// The settings, with the model loaded. Throws if that fails.
  [[nodiscard]] Settings settings() const;
  /// What --model was given, if the spec has a model.
  [[nodiscard]] const std::string& model() const { return model_; }
  /// The objects of --box and --quad, in the order given, which is that of their ids.
  [[nodiscard]] std::vector<batch::Outline> outlines() const;

 private:
  const CLI::App* command_;
  const Spec* spec_;
  Settings settings_;
  std::string model_;
};

}  // namespace fragsight::cli
