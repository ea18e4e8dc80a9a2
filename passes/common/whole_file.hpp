#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace fragsight {

/// Throws the system's reason, or before reading anything that the file is too large.
std::string readWholeFile(const std::filesystem::path& path, int mostMegabytes);

/// An existing file is replaced only once the new one is whole.
void writeWholeFile(const std::filesystem::path& path, std::string_view bytes);

/// For files that are made again after a kill, which would leave the temporary ones of `writeWholeFile` behind.
void writeFileInPlace(const std::filesystem::path& path, std::string_view bytes);

}  // namespace fragsight
