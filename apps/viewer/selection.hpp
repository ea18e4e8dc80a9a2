#pragma once

#include "passes/catalog.hpp"

namespace fragsight::viewer {

/// Which pipeline runs, and the settings of each that has run, so that switching away and back loses nothing.
struct Selection {
  const Spec* spec = nullptr;
  std::map<const Spec*, Settings> settings;
  std::map<std::string, const Spec*> variants{};  ///< For each command, it has the pipeline that ran last.
  Executor executor = Executor::Auto;             ///< This and `cuda` hold for every pipeline.
  Cuda cuda = Cuda::Auto;

  struct Made {
    std::unique_ptr<Pipeline> pipeline;
    std::string mistake{};  ///< If the source has one, the pipeline only holds the settings, and cannot run.
  };

  /// Throws for an option that is out of range, or a missing model or file.
  [[nodiscard]] Made make(const Context& context) const;
  /// Selects that command's pipeline, with the model that it had.
  void choose(const Spec& command);
  /// Selects the pipeline that takes the file as its source or model, and returns whether there is one.
  /// Throws for a file that is named like a model and does not load.
  bool takeFile(const std::filesystem::path& file);
};

inline bool tracksObjects(const Spec& spec) { return spec.history == Spec::History::Objects; }

/// The option that names the file of a pipeline with a source.
inline const Option& sourceOption(const Spec& spec) {
  return *std::ranges::find(spec.options, Option::Type::Path, &Option::type);
}

}  // namespace fragsight::viewer
