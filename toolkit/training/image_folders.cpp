#include <algorithm>

#include <fragsight/training.hpp>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/labels/reporting.hpp"
#include "toolkit/media/sources.hpp"

namespace fragsight {
namespace {

/// Passes over videos too.
std::vector<LazyImage> imagesUnder(const std::filesystem::path& folder, media::SourceWalk& walk) {
  std::vector<LazyImage> images;
  walk.forEachSource(folder, [&](const media::Source& source) {
    if (!source.problem.empty()) fail(ErrorKind::File, "{}: {}", source.path.string(), source.problem);
    if (source.kind != media::Source::Kind::Image) return walk.skip(source.path, false, "of video");
    images.emplace_back(source.path);
  });
  return images;
}

void reportSkipped(const media::SourceWalk& walk, const Reporter& report) {
  if (report && !walk.passedOver().empty()) report(walk.passedOver());
}

}  // namespace

std::vector<LazyImage> findImages(const std::filesystem::path& folder, const Reporter& report) {
  if (!labels::withFileErrors([&] { return std::filesystem::exists(folder); }))
    fail(ErrorKind::File, "{} does not exist", folder.string());
  media::SourceWalk walk;
  std::vector<LazyImage> images = imagesUnder(folder, walk);
  if (images.empty())
    fail(ErrorKind::File, "{} holds only video; training needs its frames as images", folder.string());
  reportSkipped(walk, report);
  return images;
}

std::vector<SceneCategory> findSceneCategories(const std::filesystem::path& folder, const Reporter& report) {
  std::vector<SceneCategory> categories;
  for (const std::string& name : labels::withFileErrors([&] { return media::subfoldersOf(folder); })) {
    media::SourceWalk walk;
    // A model holds its names as JSON, which must be UTF-8.
    categories.push_back({asText(name), imagesUnder(folder / name, walk)});
    reportSkipped(walk, report);
  }
  return categories;
}

}  // namespace fragsight
