#pragma once

#include "engine/texture.hpp"

namespace fragsight::engine {

/// Sets every texel to 0.
void clearTexels(Texture& target);

/// Copies the whole of a plain 2D texture into part of another of the same format. The rest stays as it was.
void copyTexels(const TextureView& source, Texture& target, cv::Point corner);

}  // namespace fragsight::engine
