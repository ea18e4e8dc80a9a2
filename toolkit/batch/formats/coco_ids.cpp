#include "toolkit/batch/formats/coco_ids.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/batch/progress.hpp"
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

Names categoryIdsOf(const json& categories, const FormatContext& context) {
  const std::vector<ObjectClass>& classes = context.task.classes;
  Names names;
  for (const json& category : categories) names.push_back(category.at("name"));
  Names ids;
  Names lacking;
  for (const ObjectClass& wanted : classes) {
    auto found = std::ranges::find(names, wanted.name);
    if (found == names.end()) found = std::ranges::find(names, comparableName(wanted.name), comparableName);
    ids.push_back(found == names.end() ? "" : categories[found - names.begin()].at("id").dump());
    if (found == names.end()) lacking.push_back(wanted.name);
  }
  const std::string& file = *context.settings.cocoIds;
  if (lacking.size() < classes.size()) {
    if (!lacking.empty())
      say(fmt::format("{} has no category for {}, whose boxes are left out", file, labels::listSome(lacking)));
    return ids;
  }
  if (names.size() == 1 && classes.size() == 1 && !context.settings.className) return {categories[0].at("id").dump()};
  fail(ErrorKind::Argument, "{} has no category '{}'; choose with {} from: {}", file, labels::listSome(lacking),
       classes.size() == 1 ? "--class" : "--names", fmt::join(names, ", "));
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
    return {imageIdsOf(truth["images"], context), categoryIdsOf(truth["categories"], context)};
  } catch (const json::exception& error) {
    fail(ErrorKind::File, "{} is not a COCO annotation file: {}", path, error.what());
  }
}

}  // namespace fragsight::batch
