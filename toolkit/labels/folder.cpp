#include "toolkit/labels/folder.hpp"

#include <algorithm>

namespace fragsight::labels {

namespace fs = std::filesystem;

std::vector<fs::path> filesUnder(const fs::path& folder) {
  using enum fs::directory_options;
  std::vector<fs::path> files;
  std::vector<fs::path> above{fs::canonical(folder)};
  for (fs::recursive_directory_iterator entry(folder, skip_permission_denied | follow_directory_symlink);
       entry != fs::recursive_directory_iterator(); ++entry) {
    std::error_code error;
    const bool hidden = entry->path().filename().string().starts_with('.');
    if (!hidden && entry->is_directory(error)) {
      above.resize(entry.depth() + 1);
      above.push_back(fs::canonical(entry->path(), error));
      if (std::ranges::count(above, above.back()) == 1) continue;
    }
    entry.disable_recursion_pending();
    if (!hidden && entry->is_regular_file(error)) files.push_back(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace fragsight::labels
