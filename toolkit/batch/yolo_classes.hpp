#pragma once

#include <span>

#include "toolkit/outputs/output_files.hpp"

namespace fragsight::batch {

/// The lines of a label file or a list of classes, without the empty ones at its end. A missing file has none.
std::vector<std::string> linesIn(const std::filesystem::path& file);

/// A class's place in a folder of YOLO labels.
struct YoloClass {
  std::size_t index = 0;
  std::string part{};  ///< The ledger knows the class's rows by it.
  bool joins = false;  ///< Whether a run added the class to others, so that nobody can have labelled it before.
};

/// The numbers that the classes have in that classes.txt, or would get. Touches nothing.
std::vector<YoloClass> findClasses(const std::filesystem::path& list, std::span<const std::string> wanted,
                                   outputs::OutputFiles& files);
/// The same, and the list then exists and holds them. Requires the folder's lock.
std::vector<YoloClass> enterClasses(const std::filesystem::path& list, std::span<const std::string> wanted,
                                    outputs::OutputFiles& files);

}  // namespace fragsight::batch
