#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "apps/training/scene_trainer.hpp"

namespace fragsight::training {

/// The images under a folder that has a subfolder for each category.
struct SceneFolders {
  LabelledScenes scenes;
  std::vector<std::filesystem::path> images;
};

/// In natural order, without hidden ones.
std::vector<std::string> subfoldersOf(const std::filesystem::path& folder);

SceneFolders scenesIn(const std::filesystem::path& folder);

}  // namespace fragsight::training
