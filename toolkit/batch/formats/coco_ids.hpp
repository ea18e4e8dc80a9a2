#pragma once

#include "toolkit/batch/formats/format.hpp"

namespace fragsight::batch {

/// What a COCO annotation file calls a run's inputs and its classes, each as JSON text.
struct CocoIds {
  std::vector<std::string> images;
  std::vector<std::string> categories;  ///< It is empty for a class that the file lacks.
};

/// Throws if the file lacks an image, or every class.
CocoIds readCocoIds(const FormatContext& context);

}  // namespace fragsight::batch
