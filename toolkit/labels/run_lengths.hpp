#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "toolkit/labels/truth.hpp"

// A mask in run-length encoding (RLE) is the lengths of its runs of background and of object in turn. It is never
// expanded here, so its size costs nothing.
namespace fragsight::labels {

using Runs = std::vector<std::int64_t>;

enum class RunOrder { ByRows, ByColumns };

/// From COCO's compressed string. Gives nothing if that is damaged.
std::optional<Runs> decompressRuns(std::string_view text);

/// Gives the label the box around the mask's object, or a problem.
void readRuns(const Runs& runs, cv::Size size, RunOrder order, Label& label);

}  // namespace fragsight::labels
