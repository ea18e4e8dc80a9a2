#include <fragsight/scene_classifier.hpp>

#include <nlohmann/json.hpp>

#include "engine/fail.hpp"
#include "passes/common/model_file.hpp"
#include "passes/common/whole_file.hpp"
#include "passes/scenes/parameters.hpp"

namespace fragsight {
namespace {

using nlohmann::json;

/// A model is written in the oldest version that holds it, so that 0.1.0 still reads one of visual words.
constexpr ModelFormat kWordsFormat{"scene-classifier", 1};
constexpr ModelFormat kSceneFormat{"scene-classifier", 2};

constexpr std::array<std::string_view, 4> kPixelRanges{"unit", "bytes", "signed", "imagenet"};
constexpr std::array<std::string_view, 2> kColourOrders{"rgb", "bgr"};

std::string wordsName(int scale) { return fmt::format("words{}", scale + 1); }

cv::Mat matrixOf(TensorFile& file, const std::string& name) {
  const SavedTensor& tensor = file.tensors[name];
  if (tensor.shape.size() != 2 || tensor.values.empty() || tensor.shape[0] < 0)
    fail(ErrorKind::Model, "it needs a tensor {} with rows and columns", name);
  return cv::Mat(tensor.values, true).reshape(1, tensor.shape[0]);
}

SavedTensor tensorOf(const cv::Mat& matrix) {
  return {{matrix.rows, matrix.cols}, {matrix.begin<float>(), matrix.end<float>()}};
}

void decodeWords(TensorFile& file, SceneParameters& parameters) {
  const json features = json::parse(file.metadata["features"]);
  parameters.features = {{features.at("upright"), features.at("rooted")},
                         features.at("bands"),
                         features.at("presence"),
                         features.at("scale_weights")};
  for (int scale = 0; scale < kScales; ++scale) parameters.words[scale] = matrixOf(file, wordsName(scale));
}

void encodeWords(const SceneParameters& parameters, TensorFile& file) {
  const SceneFeatures& features = parameters.features;
  file.metadata["features"] = json{
      {"upright", features.descriptor.upright},
      {"rooted", features.descriptor.rooted},
      {"bands", features.bands},
      {"presence", features.presence},
      {"scale_weights",
       features.scaleWeights}}.dump();
  for (int scale = 0; scale < kScales; ++scale) file.tensors[wordsName(scale)] = tensorOf(parameters.words[scale]);
}

SceneEmbedding decodeEmbedding(TensorFile& file) {
  const json embedding = json::parse(file.metadata["embedding"]);
  return {NetworkModel::fromBytes(file.blobs["network"]), embedding.at("tensor"),
          static_cast<PixelRange>(indexOfName(embedding.at("pixels"), kPixelRanges)),
          static_cast<ColourOrder>(indexOfName(embedding.at("order"), kColourOrders)),
          cv::Size(embedding.at("width"), embedding.at("height"))};
}

void encodeEmbedding(const SceneEmbedding& embedding, TensorFile& file) {
  file.metadata["embedding"] = json{
      {"tensor", embedding.tensor()},
      {"pixels", kPixelRanges.at(static_cast<std::size_t>(embedding.pixels))},
      {"order", kColourOrders.at(static_cast<std::size_t>(embedding.order))},
      {"width", embedding.size.width},
      {"height",
       embedding.size.height}}.dump();
  file.blobs["network"] = embedding.model.toBytes();
}

}  // namespace

SceneModel SceneModel::fromBytes(std::string_view bytes) {
  TensorFile file = decodeModel(bytes, kSceneFormat);
  SceneParameters parameters;
  try {
    json::parse(file.metadata["categories"]).get_to(parameters.categories);
    if (file.metadata.contains("embedding")) {
      parameters.embedding = decodeEmbedding(file);
    } else {
      decodeWords(file, parameters);
    }
  } catch (const json::exception& error) {
    fail(ErrorKind::Model, "its metadata is damaged ({})", error.what());
  }
  parameters.weights = matrixOf(file, "weights");
  parameters.bias = file.tensors["bias"].values;
  return modelOf(std::move(parameters));
}

SceneModel modelOf(SceneParameters parameters) {
  parameters.check();
  SceneModel model;
  model.parameters_ = std::make_shared<const SceneParameters>(std::move(parameters));
  return model;
}

const SceneParameters& parametersOf(const SceneModel& model) { return *model.parameters_; }

SceneModel SceneModel::standard() { return fromBytes(shippedModel("scenes")); }

SceneModel SceneModel::load(const std::filesystem::path& path) { return loadModel(path, fromBytes); }

void SceneModel::save(const std::filesystem::path& path) const { writeWholeFile(path, toBytes()); }

std::string SceneModel::toBytes() const {
  const auto& [categories, features, words, weights, bias, embedding] = *parameters_;
  TensorFile file;
  file.metadata["categories"] = json(categories).dump();
  if (embedding) {
    encodeEmbedding(*embedding, file);
  } else {
    encodeWords(*parameters_, file);
  }
  file.tensors["weights"] = tensorOf(weights);
  file.tensors["bias"] = {{weights.rows}, bias};
  return encodeModel(std::move(file), embedding ? kSceneFormat : kWordsFormat);
}

const std::vector<std::string>& SceneModel::categories() const { return parameters_->categories; }

}  // namespace fragsight
