#pragma once

#include "passes/core/pipeline.hpp"
#include "toolkit/batch/settings.hpp"

namespace fragsight::batch {

/// Which frames depend on those before them.
enum class Sequence {
  None,       ///< No frame does.
  EachInput,  ///< A video's frames do. Every image stands alone.
  AllInputs,  ///< All inputs are the frames of one video.
};

/// A pipeline, as one run uses it.
struct Task {
  Task(const Settings& settings, Pipeline& pipeline);

  [[nodiscard]] const Schema& schema() const { return pipeline.spec().schema; }

  Pipeline& pipeline;
  Sequence sequence = Sequence::None;
  std::vector<Column> columns;
  std::string className;                     ///< COCO and YOLO call the objects so.
  std::vector<std::filesystem::path> files;  ///< The pipeline was made from these, so they are never overwritten.
};

}  // namespace fragsight::batch
