#pragma once

#include "toolkit/batch/formats/format.hpp"

namespace fragsight::batch {

/// What a COCO annotation file calls a run's inputs and its class, each as JSON text.
struct CocoIds {
  std::vector<std::string> images;
  std::string category;
};

/// Throws if the file lacks one of them.
CocoIds readCocoIds(const FormatContext& context);

}  // namespace fragsight::batch
