#pragma once

#include <opencv2/core/mat.hpp>

#include "toolkit/media/codecs.hpp"
#include "toolkit/media/file_bytes.hpp"

namespace fragsight::media {

enum class Alpha { Drop, Keep };

/// Grey, BGR or BGRA pixels of any depth. They are empty if the file is not of a format that the decoder reads.
struct StoredImage {
  cv::Mat pixels;
  int orientation = 1;  ///< As in EXIF: the turn that is still to be made.
};

/// Tries the decoders of this build. Each throws for a file of its own format that it cannot read.
StoredImage decodeStored(const FileBytes& file, const Admit& admit, Alpha alpha);

StoredImage decodeWithStb(std::string_view file, const Admit& admit, Alpha alpha);

[[noreturn]] void failAsCutShort();
[[noreturn]] void failAsDamaged(std::string_view reason);

}  // namespace fragsight::media
