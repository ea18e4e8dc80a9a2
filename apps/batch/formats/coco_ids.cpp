#include "apps/batch/formats/coco_ids.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>

#include "engine/fail.hpp"

namespace fragsight::batch {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

json withoutAnnotations(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail(ErrorKind::File, "cannot read {}: {}", path, std::generic_category().message(errno));
  // They are nearly all of the file, and of no use here.
  return json::parse(file, [](int depth, json::parse_event_t event, const json& parsed) {
    return depth != 1 || event != json::parse_event_t::key || parsed != "annotations";
  });
}

std::string categoryOf(const json& categories, const FormatContext& context) {
  const std::string wanted = context.settings.className.value_or(context.pipeline.objects);
  std::vector<std::string> names;
  for (const json& category : categories) {
    if (names.emplace_back(category.at("name")) == wanted) return category.at("id").dump();
  }
  if (names.size() == 1 && !context.settings.className) return categories[0].at("id").dump();
  fail(ErrorKind::Argument, "{} has no category '{}'; choose with --class from: {}", *context.settings.cocoIds, wanted,
       fmt::join(names, ", "));
}

/// How many of their last parts two paths share.
std::ptrdiff_t sharedEnding(const fs::path& one, const fs::path& other) {
  const std::vector<fs::path> ones(one.begin(), one.end());
  const std::vector<fs::path> others(other.begin(), other.end());
  return std::mismatch(ones.rbegin(), ones.rend(), others.rbegin(), others.rend()).first - ones.rbegin();
}

std::vector<std::string> imageIdsOf(const json& images, const FormatContext& context) {
  std::multimap<std::string, std::pair<std::string, std::string>> byName;
  for (const json& image : images) {
    std::string path = image.at("file_name");
    std::ranges::replace(path, '\\', '/');
    byName.insert({fs::path(path).filename(), {path, image.at("id").dump()}});
  }
  std::vector<std::string> ids;
  std::set<std::string> used;
  for (std::size_t source = 0; source < context.inputs.size(); ++source) {
    const std::string name = context.inputs.path(source);
    const fs::path path = asText(fs::absolute(name).lexically_normal());
    std::multimap<std::ptrdiff_t, std::string, std::greater<>> fits;
    for (auto [image, end] = byName.equal_range(path.filename()); image != end; ++image)
      fits.emplace(sharedEnding(path, image->second.first), image->second.second);
    if (fits.empty() || context.inputs.kind(source) != media::Source::Kind::Image)
      fail(ErrorKind::Argument, "{} has no image {}; give only its images", *context.settings.cocoIds, name);
    if (fits.count(fits.begin()->first) > 1 || !used.insert(fits.begin()->second).second) {
      fail(ErrorKind::Argument, "{} shares its name with another image, and the folders in {} do not tell them apart",
           name, *context.settings.cocoIds);
    }
    ids.push_back(fits.begin()->second);
  }
  return ids;
}

}  // namespace

CocoIds readCocoIds(const FormatContext& context) {
  const std::string& path = *context.settings.cocoIds;
  try {
    const json truth = withoutAnnotations(path);
    if (!truth.contains("images") || !truth.contains("categories"))
      fail(ErrorKind::File, R"({} is not a COCO annotation file: it lacks "images" or "categories")", path);
    return {imageIdsOf(truth["images"], context), categoryOf(truth["categories"], context)};
  } catch (const json::exception& error) {
    fail(ErrorKind::File, "{} is not a COCO annotation file: {}", path, error.what());
  }
}

}  // namespace fragsight::batch
