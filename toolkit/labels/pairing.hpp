#pragma once

#include "toolkit/labels/truth.hpp"

// Labels name their images as another program, on another computer, saw them.
namespace fragsight::labels {

struct ImageFile {
  std::string path;
  int frame = 0;  ///< Counts only in a video.
};

struct Pairing {
  std::vector<const ImageLabels*> labelsOf;  ///< For each file; null if it is not mentioned.
  std::vector<const ImageLabels*> unpaired;  ///< No file has their name.
  std::vector<std::string> notes{};          ///< For the user: pairs that may be wrong, and why others may be missing.
};

/// Pairs by the file's name, then by as many folders above it as agree. Letter case, Latin accents and the
/// extension only break ties. Labels that are left over are then tried under the other names that their tools imply.
/// Throws if labels fit two files equally well, or a file two sets of labels.
Pairing pairImages(std::span<const ImageLabels> images, std::span<const ImageFile> files);

/// Joins the entries whose names differ only as `a\b.jpg` and `./a/b.jpg` do.
void mergeSpellings(std::vector<ImageLabels>& images);

}  // namespace fragsight::labels
