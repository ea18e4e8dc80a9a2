#pragma once

#include "toolkit/media/decoders.hpp"

namespace fragsight::media {

StoredImage decodeJpeg(const FileBytes& file, const Admit& admit);
StoredImage decodeTiff(const FileBytes& file, const Admit& admit, Alpha alpha);
StoredImage decodeHeif(const FileBytes& file, const Admit& admit);
StoredImage decodeWithOpenCv(const FileBytes& file, const Admit& admit, Alpha alpha);

/// Whether a file that starts so is HEIC, AVIF or another HEIF picture. MP4 and QuickTime start much the same.
bool startsAsHeif(std::string_view start);

/// Refuses a size that no matrix should have, and then asks `admit`.
void admitSize(const Admit& admit, std::int64_t width, std::int64_t height);
[[noreturn]] void failAsTooLargeForAnyOption();

}  // namespace fragsight::media
