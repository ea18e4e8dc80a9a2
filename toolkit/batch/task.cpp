#include "toolkit/batch/task.hpp"

#include <fmt/format.h>

#include "engine/fail.hpp"
#include "passes/catalog.hpp"
#include "passes/common/model_cache.hpp"
#include "toolkit/batch/progress.hpp"
#include "toolkit/following/detections.hpp"

namespace fragsight::batch {
namespace {

/// A variant keeps its command's columns in their places, so that one program reads the files of both.
std::vector<Column> columnsOf(const Pipeline& pipeline) {
  const Spec& spec = pipeline.spec();
  std::vector<Column> own = spec.schema.columns();
  std::ranges::move(pipeline.namedColumns(), std::back_inserter(own));
  if (spec.variantOf.empty()) return own;
  std::vector<Column> columns = specNamed(spec.variantOf).schema.columns();
  for (Column& column : own) {
    column.last = true;
    if (std::ranges::count(columns, column.header, &Column::header) == 0) columns.push_back(column);
  }
  return columns;
}

/// Redaction errs toward hiding, and weak detections continue objects. Returns the threshold that was in force.
double lowerThreshold(const Settings& settings, Pipeline& pipeline) {
  const double threshold = following::thresholdOf(pipeline);
  const std::optional<double> weak = settings.following.weakThreshold;
  if (weak > threshold)
    fail(ErrorKind::Argument, "--weak-threshold is {:g}; it must not be above the threshold of {:g}", *weak, threshold);
  const bool byDefault = isEmpty(pipeline.spec().find("threshold")->get(pipeline.settings()));
  if (settings.following.enabled() || byDefault)
    pipeline.set("threshold", weak.value_or(following::weakThresholdOf(pipeline)));
  return threshold;
}

std::vector<BoundInput> bindInputs(const Settings& settings, const Pipeline& pipeline) {
  std::vector<BoundInput> bound;
  bound.reserve(settings.boundInputs.size());
  for (const auto& [name, path] : settings.boundInputs) {
    requireInput(pipeline, name);
    bound.emplace_back(name, path, settings.maxMegapixels);
  }
  for (const auto& [name, required] : pipeline.furtherInputs()) {
    if (settings.boundInputs.contains(name)) continue;
    if (required) fail(ErrorKind::Argument, "the input '{0}' has no picture; add --input {0}=PATH", name);
    say(fmt::format("the input '{0}' is the frame too; --input {0}=PATH gives it a picture of its own", name));
  }
  return bound;
}

}  // namespace

Task::Task(const Settings& settings, Pipeline& pipeline)
    : pipeline(pipeline), columns(columnsOf(pipeline)), classes(pipeline.classes()), schema_(pipeline.spec().schema) {
  const Spec& spec = pipeline.spec();
  if (settings.className && classes.size() > 1) {
    fail(ErrorKind::Argument, "--class renames one class, and the run has {}; choose classes with --classes A,B",
         classes.size());
  }
  if (settings.className) classes.front().name = *settings.className;
  if (following::givesDetections(spec) &&
      std::ranges::count(spec.schema.fields, Field::Role::ClassId, &Field::role) == 0)
    soleClass = classes.front().name;
  if (following::givesDetections(spec) && (settings.following.enabled() || settings.redactFolder))
    strongThreshold = lowerThreshold(settings, pipeline);
  if (settings.following.enabled()) {
    schema_.fields.push_back({"id", Field::Type::Integer, Field::Role::Id});
    columns.push_back({.header = "id", .field = "id", .last = true});
  }
  if (pipeline.usesHistory()) sequence = Sequence::EachInput;
  if (settings.oneSequence || spec.history == Spec::History::Objects) sequence = Sequence::AllInputs;
  std::error_code missing;
  if (spec.source) files = spec.source->files(pipeline.settings());
  // Among them are the places where an include was looked for in vain.
  std::erase_if(files, [&](const std::filesystem::path& file) { return !exists(file, missing); });
  boundInputs = bindInputs(settings, pipeline);
  if (spec.source && settings.saveFolder && spec.source->outputs(pipeline.settings()).empty())
    say("the file ends with a list or a stage, so --save has no texture; name one with --npy or --png");
  for (const BoundInput& input : boundInputs) files.insert(files.end(), input.files().begin(), input.files().end());
  for (const std::string& model : settings.models) {
    // A shipped model's name is no file.
    if (const std::filesystem::path file = findModel(model); is_regular_file(file, missing)) files.push_back(file);
  }
}

std::size_t Task::placeOfClass(int id) const {
  const auto found = std::ranges::lower_bound(classes, id, {}, &ObjectClass::id);
  if (found == classes.end() || found->id != id)
    fail(ErrorKind::File, "an earlier result has the class {}, which this run lacks; start over without --resume", id);
  return found - classes.begin();
}

}  // namespace fragsight::batch
