#pragma once

#include <fragsight/training.hpp>

namespace fragsight::training {

/// Throws what a `SceneTrainer` would for these categories and folds, before any image is read.
void checkCategories(std::span<const SceneCategory> categories, int folds = 1);

}  // namespace fragsight::training
