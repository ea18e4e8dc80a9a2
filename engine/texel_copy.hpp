#pragma once

#include "engine/texture.hpp"

namespace fragsight::engine {

/// Sets every texel to 0.
void clearTexels(Texture& target);

/// Copies the whole of a plain 2D texture into part of another of the same format. The rest stays as it was.
void copyTexels(const TextureView& source, Texture& target, cv::Point corner);

/// Copies the stored bytes of a plain 2D sRGB texture, on the GPU, so that shaders read them without decoding.
/// `target` becomes RGB8 or RGBA8. Returns its view, which has the source's `bottomUp`.
const TextureView& copyAsUnorm(const TextureView& srgb, Texture& target);

}  // namespace fragsight::engine
