#include "passes/scenes/embedding.hpp"

#include <ranges>

#include "engine/fail.hpp"
#include "passes/nn/inference.hpp"
#include "passes/nn/onnx/model.hpp"

namespace fragsight {
namespace {

/// A classifier's own classes are worse features than what it tells them by.
std::string beforeClassifier(const NetworkModel& model) {
  const std::set<std::string> kAfter{"Add",     "Cast",    "Flatten", "Identity", "LogSoftmax",
                                     "Reshape", "Sigmoid", "Softmax", "Squeeze"};
  const std::string& output = model.outputs().at(0).name;
  std::string tensor = output;
  for (const auto& step : std::views::reverse(contentsOf(model).steps)) {
    const auto& [op, inputs, outputs, attributes] = *step;
    if (std::ranges::count(outputs, tensor) == 0 || inputs.empty()) continue;
    if (op == "Gemm" || op == "MatMul") return inputs[0];
    if (!kAfter.contains(op)) break;
    tensor = inputs[0];
  }
  return output;
}

}  // namespace

SceneEmbedding::SceneEmbedding(const NetworkModel& whole, const std::string& tensor, PixelRange pixels,
                               ColourOrder order, cv::Size size)
    : model(whole.withOutputs({tensor.empty() ? beforeClassifier(whole) : tensor})),
      pixels(pixels),
      order(order),
      size(size) {
  constexpr int kMaxLength = 16384;
  const nn::Shape shape = nn::outputShapesFor(model, size).front();
  // TensorFlow's exports give their results with the channels last.
  const bool channelsLast = nn::PictureInput(model).channelsLast && this->tensor() == whole.outputs().at(0).name;
  if (shape.size() == 4 && !channelsLast) area = std::max(shape[2] * shape[3], 1);
  length = nn::productOf(shape) / area;
  if (shape.size() < 2 || shape[0] != 1 || length < 2 || length > kMaxLength || area > kMaxLength) {
    fail(ErrorKind::Model, "the tensor '{}' of {} is no embedding of 2 to {} values; name another with --tensor",
         this->tensor(), nn::textOf(shape), kMaxLength);
  }
}

}  // namespace fragsight
