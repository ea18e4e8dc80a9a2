#pragma once

#include "passes/core/pipeline.hpp"
#include "toolkit/batch/bound_input.hpp"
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

  /// It is the pipeline's, and then any id.
  [[nodiscard]] const Schema& schema() const { return schema_; }
  /// Its place among `classes`. Throws unless the pipeline reports that class.
  [[nodiscard]] std::size_t placeOfClass(int id) const;

  Pipeline& pipeline;
  Sequence sequence = Sequence::None;
  double strongThreshold = 0;  ///< With ids the pipeline has a lower one, and only this begins an object.
  std::vector<Column> columns;
  std::vector<ObjectClass> classes;  ///< COCO and YOLO call the objects so. They are in the order of their ids.
  std::string soleClass;  ///< It is empty unless the pipeline gives detections that have no class of their own.
  std::vector<std::filesystem::path> files;  ///< The pipeline was made from these, so they are never overwritten.
  std::vector<BoundInput> boundInputs;

 private:
  Schema schema_;
};

}  // namespace fragsight::batch
