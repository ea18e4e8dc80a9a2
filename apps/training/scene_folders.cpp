#include "apps/training/scene_folders.hpp"

#include <algorithm>

#include "apps/batch/files.hpp"
#include "apps/media/codecs.hpp"
#include "apps/media/sources.hpp"
#include "engine/fail.hpp"
#include "passes/common/frame.hpp"

namespace fragsight::training {

std::vector<std::string> subfoldersOf(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  for (const std::filesystem::directory_entry& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (entry.is_directory() && !name.starts_with('.') && name != "__MACOSX") names.push_back(name);
  }
  std::ranges::sort(names, media::naturallyBefore);
  return names;
}

SceneFolders scenesIn(const std::filesystem::path& folder) {
  LabelledScenes scenes;
  std::vector<std::filesystem::path> images;
  for (const std::string& name : subfoldersOf(folder)) {
    for (const media::Source& source : media::findSources(folder / name)) {
      if (!source.problem.empty()) fail(ErrorKind::File, "{}: {}", source.path.string(), source.problem);
      if (source.kind != media::Source::Kind::Image) continue;
      images.push_back(source.path);
      scenes.labels.push_back(static_cast<int>(scenes.categories.size()));
    }
    // A model holds its names as JSON, which must be UTF-8.
    scenes.categories.push_back(batch::asText(name));
  }
  scenes.read = [images](int index) {
    try {
      cv::Mat image = media::readImage(images[index]);
      checkImage(image);
      return image;
    } catch (const Error& error) {
      fail(error.kind(), "{}: {}", images[index].string(), error.what());
    }
  };
  return {scenes, images};
}

}  // namespace fragsight::training
