#include <fragsight/face_detector.hpp>

#include <array>
#include <nlohmann/json.hpp>

#include "engine/fail.hpp"
#include "passes/cnn/network.hpp"
#include "passes/common/model_file.hpp"

namespace fragsight {
namespace {

using nlohmann::json;

constexpr ModelFormat kFormat{"face-network", 1};
constexpr std::array<std::string_view, 3> kActivations{"none", "relu", "tanh"};
constexpr std::array<std::string_view, 3> kPoolings{"none", "mean", "max"};
constexpr std::array<std::string_view, 2> kHeads{"direct", "pose-manifold"};

NetworkLayer decodeLayer(TensorFile& file, std::size_t index, const json& fields) {
  const auto tensor = [&](const char* name) -> SavedTensor& {
    return file.tensors[fmt::format("layer{}.{}", index, name)];
  };
  const std::vector<int>& shape = tensor("weights").shape;
  if (shape.size() != 4 || shape[2] != shape[3]) {
    fail(ErrorKind::Model, "it needs a tensor layer{}.weights of maps x inputs x side x side", index);
  }
  return {.inputs = shape[1],
          .channels = shape[0],
          .kernel = shape[2],
          .activation = static_cast<Activation>(indexOfName(fields.at("activation"), kActivations)),
          .pooling = static_cast<Pooling>(indexOfName(fields.at("subsampling"), kPoolings)),
          .weights = tensor("weights").values,
          .bias = tensor("bias").values,
          .poolingGain = tensor("subsampling_gain").values,
          .poolingBias = tensor("subsampling_bias").values};
}

}  // namespace

FaceModel FaceModel::fromBytes(std::string_view bytes) {
  TensorFile file = decodeModel(bytes, kFormat);
  try {
    const json detection = json::parse(file.metadata["detection"]);
    FaceNetwork network{.layers = {},
                        .head = static_cast<Head>(indexOfName(detection.at("head"), kHeads)),
                        .faceSize = detection.at("face_size"),
                        .halfEvidence = detection.at("half_evidence"),
                        .threshold = detection.at("threshold"),
                        .scaleStep = detection.at("scale_step")};
    for (const json& fields : json::parse(file.metadata["layers"]))
      network.layers.push_back(decodeLayer(file, network.layers.size(), fields));
    return modelOf(std::move(network));
  } catch (const json::exception& error) {
    fail(ErrorKind::Model, "its metadata is damaged ({})", error.what());
  }
}

FaceModel modelOf(FaceNetwork network) {
  network.check();
  FaceModel model;
  model.network_ = std::make_shared<const FaceNetwork>(std::move(network));
  return model;
}

const FaceNetwork& networkOf(const FaceModel& model) { return *model.network_; }

FaceModel FaceModel::standard() { return fromBytes(shippedModel("faces")); }
FaceModel FaceModel::paper() { return fromBytes(shippedModel("faces-paper")); }

FaceModel FaceModel::load(const std::filesystem::path& path) { return loadModel(path, fromBytes); }

float FaceModel::threshold() const { return network_->threshold; }

}  // namespace fragsight
