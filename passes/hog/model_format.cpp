#include <fragsight/hog_model.hpp>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "engine/fail.hpp"
#include "passes/common/model_file.hpp"
#include "passes/common/text.hpp"
#include "passes/common/whole_file.hpp"
#include "passes/hog/opencv_model.hpp"

namespace fragsight {
namespace {

using nlohmann::json;

constexpr ModelFormat kHogFormat{"hog-detector", 1};
constexpr std::array<std::string_view, 3> kNorms{"l2", "l2-hys", "per-cell"};
constexpr std::array<std::string_view, 2> kBorders{"reflect", "replicate"};

json toJson(cv::Size size) { return {size.width, size.height}; }
cv::Size toSize(const json& pair) { return {pair.at(0), pair.at(1)}; }

json toJson(const HogGeometry& geometry) {
  return {{"window", toJson(geometry.window)},
          {"cell", toJson(geometry.cell)},
          {"block", toJson(geometry.block)},
          {"stride", toJson(geometry.stride)},
          {"bins", geometry.bins},
          {"signed_bins", geometry.signedBins},
          {"norm", kNorms.at(static_cast<int>(geometry.norm))},
          {"clip", geometry.clip},
          {"sigma", geometry.sigma},
          {"epsilon", geometry.epsilon},
          {"gamma", geometry.gamma},
          {"colour", geometry.colour},
          {"border", kBorders.at(static_cast<int>(geometry.border))},
          {"antialias", geometry.antialias}};
}

HogGeometry toGeometry(const json& fields) {
  return {.window = toSize(fields.at("window")),
          .cell = toSize(fields.at("cell")),
          .block = toSize(fields.at("block")),
          .stride = toSize(fields.at("stride")),
          .bins = fields.at("bins"),
          .signedBins = fields.at("signed_bins"),
          .norm = static_cast<HogNorm>(indexOfName(fields.at("norm"), kNorms)),
          .clip = fields.at("clip"),
          .sigma = fields.at("sigma"),
          .epsilon = fields.at("epsilon"),
          .gamma = fields.at("gamma"),
          .colour = fields.at("colour"),
          .border = static_cast<Border>(indexOfName(fields.at("border"), kBorders)),
          .antialias = fields.at("antialias")};
}

std::vector<int> weightShape(const HogGeometry& geometry) {
  return {geometry.grid().height, geometry.grid().width, geometry.depth()};
}

}  // namespace

HogModel HogModel::fromBytes(std::string_view bytes) {
  TensorFile file = decodeModel(bytes, kHogFormat);
  const SavedTensor& weights = file.tensors["weights"];
  const SavedTensor& bias = file.tensors["bias"];
  if (bias.values.size() != 1) fail(ErrorKind::Model, "it needs a tensor 'bias' of one value");
  HogModel model;
  try {
    const json detection = json::parse(file.metadata["detection"]);
    const std::array<float, 4> object = detection.at("object");
    model = {.geometry = toGeometry(json::parse(file.metadata["geometry"])),
             .weights = weights.values,
             .bias = bias.values[0],
             .object = {object[0], object[1], object[2], object[3]},
             .threshold = detection.at("threshold"),
             .scaleStep = detection.at("scale_step"),
             .className = detection.value("class", "")};
    if (detection.contains("min_size")) model.minSize = detection["min_size"].get<float>();
  } catch (const json::exception& error) {
    fail(ErrorKind::Model, "its metadata is damaged ({})", error.what());
  }
  model.check();
  if (weights.shape != weightShape(model.geometry))
    fail(ErrorKind::Model, "its weights are not in its geometry's shape");
  return model;
}

HogModel HogModel::people() { return fromBytes(shippedModel("people")); }
HogModel HogModel::paper() { return fromBytes(shippedModel("people-paper")); }

HogModel HogModel::load(const std::filesystem::path& path) {
  return loadModel(path, [&](const std::string& bytes) {
    if (bytes.empty()) fail(ErrorKind::Model, "the file is empty");
    return TensorFile::recognises(bytes) ? fromBytes(bytes) : readOpenCvModel(path, bytes);
  });
}

void HogModel::save(const std::filesystem::path& path) const { writeWholeFile(path, toBytes()); }

std::string HogModel::toBytes() const {
  check();
  json detection{{"object", {object.x, object.y, object.width, object.height}},
                 {"threshold", threshold},
                 {"scale_step", scaleStep}};
  if (!className.empty()) detection["class"] = asText(className);
  if (minSize) detection["min_size"] = *minSize;
  return encodeModel({.metadata = {{"geometry", toJson(geometry).dump()}, {"detection", detection.dump()}},
                      .tensors = {{"weights", {weightShape(geometry), weights}}, {"bias", {{1}, {bias}}}}},
                     kHogFormat);
}

}  // namespace fragsight
