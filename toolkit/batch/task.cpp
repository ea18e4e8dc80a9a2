#include "toolkit/batch/task.hpp"

namespace fragsight::batch {

Task::Task(const Settings& settings, Pipeline& pipeline)
    : pipeline(pipeline), columns(schema().columns()), className(settings.className.value_or(pipeline.className())) {
  const Spec& spec = pipeline.spec();
  if (pipeline.usesHistory()) sequence = Sequence::EachInput;
  if (settings.oneSequence || spec.history == Spec::History::Objects) sequence = Sequence::AllInputs;
  std::ranges::move(pipeline.namedColumns(), std::back_inserter(columns));
  if (spec.source) files = spec.source->files(pipeline.settings());
  files.emplace_back(settings.model);
  // Among them are a shipped model's name, and the places where an include was looked for in vain.
  std::erase_if(files, [&](const std::filesystem::path& file) {
    std::error_code missing;
    return file == settings.model ? !is_regular_file(file, missing) : !exists(file, missing);
  });
}

}  // namespace fragsight::batch
