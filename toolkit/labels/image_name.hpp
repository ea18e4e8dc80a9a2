#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fragsight::labels {

/// A path's folders and name in lower case and with accents blanked, without folders such as `images` and `labels` that
/// only say what a file is.
std::vector<std::string> tellingParts(std::string_view path);

/// A path taken apart for comparing.
struct ImageName {
  explicit ImageName(std::string_view path, int frame = 0);

  std::vector<std::string> spelled;  ///< Every folder and the name, as they are written.
  std::vector<std::string> folders;  ///< The telling ones.
  std::string extension;
  std::pair<std::string, int> key;  ///< Equal in any two names of one image. The frame is -1 for a picture.
};

}  // namespace fragsight::labels
