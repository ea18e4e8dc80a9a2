#include "apps/viewer/selection.hpp"

#include <set>

#include "engine/fail.hpp"
#include "passes/common/model_cache.hpp"
#include "toolkit/media/sources.hpp"

namespace fragsight::viewer {
namespace {

/// Stands for a pipeline until its source is mended.
class BrokenPipeline : public Pipeline {
 public:
  BrokenPipeline(const Spec& spec, const Context& context, Settings settings)
      : Pipeline(spec, context, std::move(settings)) {}

 private:
  void start(const Frame& /*frame*/) override { fail(ErrorKind::Shader, "the file has a mistake"); }
  Result finish() override { fail(ErrorKind::Shader, "the file has a mistake"); }
};

bool hasDefaultModel(const Spec& spec) { return !spec.model->standard.empty(); }

Settings defaultSettings(const Spec& spec) {
  if (spec.source)
    fail(ErrorKind::Argument, "{} needs a {} file; drop one on the window", spec.name, spec.source->extension);
  if (spec.model && !hasDefaultModel(spec))
    fail(ErrorKind::Argument, "{} needs a model; drop one on the window.\n{}", spec.name, spec.model->help);
  Settings settings = spec.defaults;
  if (spec.model) spec.model->load(settings, "default");
  return settings;
}

/// The pipelines that may take the file as their model, the likeliest first.
std::vector<const Spec*> takersOf(const std::filesystem::path& file, const Spec& current) {
  const bool network = namesNetwork(file);
  std::vector<const Spec*> specs;
  std::ranges::copy_if(catalog(), std::back_inserter(specs), [&](const Spec* spec) {
    return spec->model && (spec->model->type == "NetworkModel") == network;
  });
  if (network) std::ranges::reverse(specs);
  // Where two pipelines take the same kind of model, the file is for the one that has none of its own.
  std::ranges::stable_sort(specs, {}, [](const Spec* spec) { return hasDefaultModel(*spec); });
  if (network)
    std::ranges::stable_partition(specs, [&](const Spec* spec) { return spec->command() == current.command(); });
  return specs;
}

bool takeModel(Selection& selection, const std::filesystem::path& file) {
  std::exception_ptr firstError;
  for (const Spec* spec : takersOf(file, *selection.spec)) {
    // Such a pipeline's options were chosen for another kind of object, so they start afresh.
    const bool keepsOptions = hasDefaultModel(*spec) && selection.settings.contains(spec);
    Settings settings = keepsOptions ? selection.settings.at(spec) : spec->defaults;
    try {
      spec->model->load(settings, file);
      selection.spec = spec;
      selection.settings[spec] = std::move(settings);
      return true;
    } catch (const Error&) {
      if (!firstError) firstError = std::current_exception();
    }
  }
  // The name decides only whose complaint the user reads: a model loader's, or a decoder's.
  const std::set<std::string> modelTypes{".safetensors", ".onnx", ".xml", ".yml", ".yaml", ".json", ".gz"};
  if (firstError && modelTypes.contains(media::lowerCaseExtension(file))) std::rethrow_exception(firstError);
  return false;
}

}  // namespace

Selection::Made Selection::make(const Context& context) const {
  Settings chosen = settings.contains(spec) ? settings.at(spec) : defaultSettings(*spec);
  const auto setIfPresent = [&](std::string_view name, const Value& value) {
    if (const Option* option = spec->find(name)) option->set(chosen, value);
  };
  setIfPresent("executor", executorOption().choices.at(static_cast<std::size_t>(executor)));
  setIfPresent("cuda", cudaOption().choices.at(static_cast<std::size_t>(cuda)));
  setIfPresent("time_passes", true);
  setIfPresent("frames_in_flight", std::int64_t{1});
  if (!spec->source) return {makePipeline(*spec, context, std::move(chosen))};
  // A shader's textures are shown where they are, so none need come back.
  setIfPresent("outputs", Names());
  try {
    // Files that were read before may have been edited since.
    if (!spec->source->files(chosen).empty()) spec->source->reread(chosen);
    spec->source->read(chosen);
    return {makePipeline(*spec, context, chosen)};
  } catch (const Error& error) {
    const std::filesystem::path file = std::get<std::string>(sourceOption(*spec).get(chosen));
    std::error_code missing;
    if (error.kind() == ErrorKind::Argument || !is_regular_file(file, missing) || media::namesImageOrVideo(file)) throw;
    return {std::make_unique<BrokenPipeline>(*spec, context, std::move(chosen)), error.what()};
  }
}

void Selection::choose(const Spec& command) {
  const auto last = variants.find(command.name);
  spec = last != variants.end() ? last->second : &command;
}

bool Selection::takeFile(const std::filesystem::path& file) {
  for (const Spec* candidate : catalog()) {
    if (!candidate->source) continue;
    const std::string extension = media::lowerCaseExtension(file);
    if (extension != candidate->source->extension &&
        std::ranges::count(candidate->source->otherExtensions, extension) == 0)
      continue;
    spec = candidate;
    settings[spec] = spec->defaults;
    sourceOption(*spec).set(settings[spec], file.string());
    return true;
  }
  std::error_code unknown;
  return is_regular_file(file, unknown) && !media::namesImageOrVideo(file) && takeModel(*this, file);
}

}  // namespace fragsight::viewer
