#include "toolkit/batch/formats/coco_ids.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>

#include "engine/fail.hpp"
#include "toolkit/labels/pairing.hpp"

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
  const std::string wanted = context.task.className;
  std::vector<std::string> names;
  for (const json& category : categories) {
    if (names.emplace_back(category.at("name")) == wanted) return category.at("id").dump();
  }
  if (names.size() == 1 && !context.settings.className) return categories[0].at("id").dump();
  fail(ErrorKind::Argument, "{} has no category '{}'; choose with --class from: {}", *context.settings.cocoIds, wanted,
       fmt::join(names, ", "));
}

labels::Pairing pairInputs(std::span<const labels::ImageLabels> images, const FormatContext& context) {
  std::vector<labels::ImageFile> files;
  files.reserve(context.inputs.size());
  for (std::size_t source = 0; source < context.inputs.size(); ++source)
    files.push_back({fs::absolute(context.inputs.path(source)).lexically_normal()});
  try {
    return labels::pairImages(images, files);
  } catch (const Error& error) {
    fail(ErrorKind::Argument, "an image shares its name with another: {}", error.what());
  }
}

std::vector<std::string> imageIdsOf(const json& images, const FormatContext& context) {
  const std::string& file = *context.settings.cocoIds;
  std::vector<labels::ImageLabels> listed;
  std::vector<std::string> listedIds;
  for (const json& image : images) {
    listed.push_back({.name = image.at("file_name"), .origin = file});
    listedIds.push_back(image.at("id").dump());
  }
  const labels::Pairing pairing = pairInputs(listed, context);
  std::vector<std::string> ids;
  for (std::size_t source = 0; source < context.inputs.size(); ++source) {
    if (pairing.labelsOf[source] == nullptr || context.inputs.kind(source) != media::Source::Kind::Image)
      fail(ErrorKind::Argument, "{} has no image {}; give only its images", file, context.inputs.path(source));
    ids.push_back(listedIds[pairing.labelsOf[source] - listed.data()]);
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
