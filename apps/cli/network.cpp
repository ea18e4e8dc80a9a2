#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <set>

#include <fragsight/network.hpp>

#include "apps/cli/commands.hpp"
#include "apps/cli/pipeline_flags.hpp"
#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/batch/files.hpp"
#include "toolkit/batch/progress.hpp"
#include "toolkit/outputs/output_files.hpp"
#include "toolkit/regression/npy.hpp"

namespace fragsight::cli {
namespace {

namespace fs = std::filesystem;

struct NetworkFlags {
  std::string model;
  Names inputs;
  std::string folder;
  Names tensors;
  std::optional<int> device;
  NetworkOptions options;

  [[nodiscard]] NetworkModel load() const {
    const NetworkModel whole = NetworkModel::load(model);
    return tensors.empty() ? whole : whole.withOutputs(tensors);
  }
};

void printTensors(const char* title, const std::vector<TensorInfo>& tensors) {
  fmt::print("\n{}\n", title);
  for (const auto& [name, shape, type] : tensors) {
    Names lengths;
    for (const int length : shape.value_or(std::vector<int>()))
      lengths.push_back(length < 0 ? "?" : std::to_string(length));
    const std::string sides = lengths.empty() ? "scalar" : fmt::format("{}", fmt::join(lengths, "x"));
    fmt::print("  {:<24} {:<20} {}\n", name, shape ? sides : "not stated",
               std::array{"float", "integer", "bool"}.at(static_cast<std::size_t>(type)));
  }
}

ExitStatus printNetwork(const NetworkFlags& flags) {
  constexpr std::size_t kMaxShown = 100;
  const NetworkModel model = flags.load();
  fmt::print("{}: opset {}\n", flags.model, model.opset());
  printTensors("Inputs", model.inputs());
  printTensors("Outputs", model.outputs());
  fmt::print("\nOperators\n");
  for (const auto& [name, count] : model.operators()) fmt::print("  {:<24} {}\n", name, count);
  if (!model.metadata().empty()) fmt::print("\nMetadata\n");
  for (const auto& [key, value] : model.metadata()) {
    const std::string shown = value.substr(0, std::min(value.find('\n'), kMaxShown));
    fmt::print("  {:<24} {}{}\n", key, asText(shown), shown == value ? "" : "...");
  }
  const Names problems = model.problems();
  fmt::print("\n{}\n",
             problems.empty() ? "Every operator is supported." : fmt::format("{}", fmt::join(problems, "\n")));
  return problems.empty() ? ExitStatus::Success : ExitStatus::InputFailed;
}

/// Runs a network on files, and saves its outputs.
class TensorRun {
 public:
  explicit TensorRun(const NetworkFlags& flags)
      : flags_(flags),
        model_(flags.load()),
        network_(Context::headless(flags.device), model_, flags.options),
        files_(batch::say) {}

  /// Writes one line. The outputs are named after the first file.
  void run(std::span<const std::string> paths) {
    std::vector<Tensor> inputs;
    for (const std::string& path : paths) inputs.push_back(regression::readNpyTensor(path));
    const std::vector<Tensor> outputs = network_.run(inputs);
    nlohmann::ordered_json line{{"source", asText(paths.front())}, {"outputs", nlohmann::json::array()}};
    batch::makeFolder(flags_.folder);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const std::string& name = model_.outputs()[i].name;
      const fs::path file = freeName(fs::path(paths.front()).stem().string() + '.' + asFileName(name));
      files_.write(file, regression::encodeNpy(outputs[i]), outputs::IfForeign::BackUp);
      line["outputs"].push_back({{"name", name}, {"shape", outputs[i].shape}, {"npy", asText(file.string())}});
    }
    for (const auto& [layer, milliseconds] : network_.passTimes())
      line["milliseconds"][layer] = std::round(milliseconds * 1e4) / 1e4;
    if (!(std::cout << line.dump() << '\n' << std::flush)) fail(ErrorKind::File, "cannot write to standard output");
  }

  /// A model of one input runs once for each file.
  ExitStatus runAll() {
    if (model_.inputs().size() != 1 || flags_.inputs.size() == 1) {
      run(flags_.inputs);
      return ExitStatus::Success;
    }
    ExitStatus status = ExitStatus::Success;
    for (const std::string& path : flags_.inputs) {
      try {
        run({&path, 1});
      } catch (const Error& error) {
        std::cout << nlohmann::ordered_json{{"source", asText(path)}, {"error", asText(error.what())}}.dump() << '\n';
        batch::say(fmt::format("{}: {}", path, error.what()));
        status = ExitStatus::InputFailed;
      }
    }
    return status;
  }

 private:
  fs::path freeName(const std::string& stem) {
    const auto isInput = [&](const fs::path& file) {
      std::error_code missing;
      return std::ranges::any_of(flags_.inputs,
                                 [&](const std::string& path) { return fs::equivalent(file, path, missing); });
    };
    fs::path file = fs::path(flags_.folder) / (stem + ".npy");
    for (int copy = 2; (fs::exists(file) && isInput(file)) || !written_.insert(file).second; ++copy)
      file.replace_filename(fmt::format("{}-{}.npy", stem, copy));
    return file;
  }

  const NetworkFlags& flags_;
  NetworkModel model_;
  Network network_;
  outputs::OutputFiles files_;
  std::set<fs::path> written_;
};

}  // namespace

void addNetworkCommands(CLI::App& network, ExitStatus& status) {
  const auto flags = std::make_shared<NetworkFlags>();
  const Spec& spec = specNamed("network");
  const auto addOwn = [&](CLI::App& command, const char* name, const std::function<void(const Value&)>& take) {
    addFlag(command, *spec.find(name), spec.find(name)->get(spec.defaults), take);
  };
  CLI::App& info = *network.add_subcommand("info", "List its inputs, outputs and operators, and what is not supported");
  CLI::App& run = *network.add_subcommand("run", "Run it on raw tensors in .npy files");
  for (CLI::App* command : {&info, &run}) {
    command->add_option("model", flags->model, "An ONNX file")->required();
    addOwn(*command, "outputs", [flags](const Value& value) { flags->tensors = std::get<Names>(value); });
  }
  info.callback([flags, &status] { status = printNetwork(*flags); });

  NetworkOptions& options = flags->options;
  run.add_option("inputs", flags->inputs,
                 "One for each input, in the model's order; or any number, if it has one input")
      ->required();
  run.add_option("--save", flags->folder, "The folder for the outputs")->required();
  addOwn(run, "precision", [&options, &spec](const Value& value) {
    options.precision = static_cast<Precision>(indexOfChoice("precision", spec.find("precision")->choices, value));
  });
  addOwn(run, "fuse", [&options](const Value& value) { options.fuse = std::get<bool>(value); });
  addOwn(run, "max_megabytes", [&options](const Value& value) { options.maxMegabytes = numberOf(value); });
  addOwn(run, "time_passes", [&options](const Value& value) { options.timePasses = std::get<bool>(value); });
  addExecutorFlag(run, options.executor);
  addDeviceFlag(run, flags->device);
  run.callback([flags, &status] { status = TensorRun(*flags).runAll(); });
}

}  // namespace fragsight::cli
