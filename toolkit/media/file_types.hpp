#pragma once

#include <filesystem>
#include <string>

namespace fragsight::media {

/// Whether a folder's file of that name is taken as an input.
bool namesImageOrVideo(const std::filesystem::path& path);

bool namesImage(const std::filesystem::path& path);

/// Whether the file is read frame by frame, and not as one picture. Its contents decide, unless it has a picture's
/// extension. A GIF is a video if it is animated.
bool isVideo(const std::filesystem::path& path);

std::string lowerCaseExtension(const std::filesystem::path& path);

/// The extension that chooses the container of a video written there. A pipe's name need not say, and it is then empty.
std::string containerTypeOf(const std::filesystem::path& target);

}  // namespace fragsight::media
