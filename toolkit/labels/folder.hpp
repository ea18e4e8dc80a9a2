#pragma once

#include <filesystem>
#include <vector>

namespace fragsight::labels {

/// At any depth, sorted, and without hidden ones. Links are followed, but for those that would loop.
std::vector<std::filesystem::path> filesUnder(const std::filesystem::path& folder);

}  // namespace fragsight::labels
