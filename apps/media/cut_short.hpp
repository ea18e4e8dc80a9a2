#pragma once

#include <filesystem>

namespace fragsight::media {

/// Whether a JPEG, BMP, AVI, MP4, QuickTime, Matroska or WebM file ends before its own structure does. Their decoders
/// make the best of such a file and report nothing, so half a download would pass for a whole one.
bool isCutShort(const std::filesystem::path& path);

}  // namespace fragsight::media
