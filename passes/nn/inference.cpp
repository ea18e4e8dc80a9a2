#include "passes/nn/inference.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/fail.hpp"
#include "passes/nn/onnx/model.hpp"

namespace fragsight::nn {
namespace {

/// A model that was exported for one image runs a batch as so many copies of itself.
bool isForOneImage(const TensorInfo& input) {
  return input.shape && input.shape->size() > 1 && input.shape->front() == 1;
}

void checkTensor(const Tensor& tensor, const TensorInfo& input) {
  if (std::ranges::any_of(tensor.shape, [](int length) { return length < 0; }) ||
      volumeOf(tensor.shape) != static_cast<double>(tensor.values.size())) {
    fail(ErrorKind::Argument, "the input '{}' has the shape {} but {} values", input.name, textOf(tensor.shape),
         tensor.values.size());
  }
  if (input.shape && input.shape->size() != tensor.shape.size()) {
    fail(ErrorKind::Argument, "the input '{}' has the shape {}, and the model takes {}", input.name,
         textOf(tensor.shape), textOf(*input.shape));
  }
}

/// An error in a graph of other shapes than the model's own is the input's fault.
Graph importBlamingInput(const onnx::Model& model, Graph graph, const std::vector<Id>& inputs,
                         std::string_view cure = {}) {
  std::string difference;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto& [name, declared, type] = model.inputs[i];
    if (declared != graph[inputs[i]].shape) {
      difference = fmt::format("'{}' of {}{}", name, textOf(graph[inputs[i]].shape),
                               declared ? ", where it declares " + textOf(*declared) : "");
    }
  }
  try {
    return onnx::import(model, std::move(graph), inputs);
  } catch (const Error& error) {
    if (difference.empty()) throw;
    fail(ErrorKind::Argument, "the model cannot take the input {}: {}{}", difference, error.what(), cure);
  }
}

Graph graphForPictures(const NetworkModel& whole, const Source& source, int count, cv::Size size) {
  const PictureInput input(whole);
  const onnx::Model& model = contentsOf(whole);
  Graph graph;
  graph.batch = input.images && count % *input.images == 0 ? count / *input.images : 1;
  graph.naming = model.inputs[0].name;
  Id images = graph.add({source, {}, {count / graph.batch, input.channels, size.height, size.width}});
  if (input.channelsLast) images = graph.transpose(images, {0, 2, 3, 1});
  return importBlamingInput(model, std::move(graph), {images},
                            input.size
                                ? "; it was exported for that one size, so export it again for another, or for any"
                                : "; give another --input-size, such as one whose sides are multiples of 32");
}

void checkInputSize(cv::Size size) {
  for (const int side : {size.width, size.height}) requireRange("a side of the network's input", side, 1, 16384);
}

}  // namespace

void requireRunnable(const NetworkModel& model) {
  if (const std::vector<std::string> problems = model.problems(); !problems.empty())
    fail(ErrorKind::Model, "the model cannot run. {}", fmt::join(problems, " "));
}

std::vector<Shape> outputShapesFor(const NetworkModel& model, cv::Size size) {
  requireRunnable(model);
  checkInputSize(size);
  const int images = PictureInput(model).images.value_or(1);
  const Graph graph = graphForPictures(model, {}, images, size);
  std::vector<Shape> shapes(graph.outputs.size());
  std::ranges::transform(graph.outputs, shapes.begin(), [&](Id output) {
    Shape shape = graph.shapeOf(output);
    if (!shape.empty() && shape[0] == images) shape[0] = 1;
    return shape;
  });
  return shapes;
}

PictureInput::PictureInput(const NetworkModel& model) {
  if (model.inputs().size() != 1)
    fail(ErrorKind::Argument, "the model has {} inputs, so it needs tensors and not a picture", model.inputs().size());
  const Shape shape = model.inputs()[0].shape.value_or(Shape(4, -1));
  const auto countsColours = [](int length) { return length == 1 || length == 3; };
  channelsLast = shape.size() == 4 && !countsColours(shape[1]) && countsColours(shape[3]);
  const int declared = shape.size() == 4 ? shape[channelsLast ? 3 : 1] : 0;
  if (declared != -1 && !countsColours(declared))
    fail(ErrorKind::Argument, "the model takes {}, which is no grey or colour image; give it a tensor", textOf(shape));
  channels = declared == 1 ? 1 : 3;
  if (shape[0] > 0) images = shape[0];
  const int rows = channelsLast ? 1 : 2;
  if (shape[rows] > 0 && shape[rows + 1] > 0) size = cv::Size(shape[rows + 1], shape[rows]);
}

ChannelPictures::ChannelPictures(const Node& node, int batch) {
  Shape shape = node.shape;
  if (shape.size() == 2) shape.insert(shape.begin() + 1, 1);
  while (shape.size() < 4) shape.insert(shape.begin() + (shape.size() == 3 ? 1 : 0), 1);
  const int rank = rankOf(shape);
  const int width = shape[rank - 1];
  const int height = shape[rank - 2];
  const int channels = shape[rank - 3];
  const int images = productOf(shape, 0, rank - 3) * batch;
  lengths = {width, height, channels, images};
  strides = {1, width, width * height, width * height * channels};
  // TensorFlow's exports keep the colours of their results last.
  if (!node.is<Output>() || node.rank() != 4 || width > 4 || channels <= 4 || height <= 4) return;
  lengths = {height, channels, width, images};
  strides = {width, width * height, 1, strides[3]};
}

void ChannelPictures::describe(TextureLayout& layout) const {
  layout.unpack(Packing::Tensor, {lengths[0], lengths[1]}, lengths[2], "A tensor, with a plane for each channel.");
  layout.colours = lengths[2] == 3;
}

Inference::Inference(engine::Workspace& workspace, NetworkModel model, const NetworkOptions& options)
    : workspace_(&workspace),
      model_(std::move(model)),
      inputSize_(options.inputSize),
      runner_(workspace, {options.precision, options.fuse, options.keepTensors, options.maxMegabytes}),
      pictures_(workspace.device(), options.pixels, options.order) {
  requireRange("the limit of memory in MB", options.maxMegabytes, 1e-3, 1e6);
  if (inputSize_) checkInputSize(*inputSize_);
  requireRunnable(model_);
}

void Inference::run(std::span<const Tensor> tensors, Download* download) {
  const onnx::Model& model = contentsOf(model_);
  if (tensors.size() != model.inputs.size()) {
    std::vector<std::string> names(model.inputs.size());
    std::ranges::transform(model.inputs, names.begin(), &TensorInfo::name);
    fail(ErrorKind::Argument, "the model takes {} input(s), {}, and was given {}", names.size(), fmt::join(names, ", "),
         tensors.size());
  }
  std::string key;
  std::optional<int> batch;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    checkTensor(tensors[i], model.inputs[i]);
    key += textOf(tensors[i].shape) + ';';
    if (model.shapesGraph(i)) {
      key.append(reinterpret_cast<const char*>(tensors[i].values.data()), tensors[i].values.size() * sizeof(float));
      continue;
    }
    const int copies = isForOneImage(model.inputs[i]) ? std::max(tensors[i].shape[0], 1) : 1;
    if (batch.value_or(copies) != copies)
      fail(ErrorKind::Argument, "the model was exported for one image, so in a batch all inputs must have as many");
    batch = copies;
  }
  runner_.select(key, [&] {
    Graph graph;
    graph.batch = batch.value_or(1);
    std::vector<Id> inputs;
    for (const Tensor& tensor : tensors) {
      const std::size_t i = inputs.size();
      const ElementType type = model.inputs[i].type;
      Shape shape = tensor.shape;
      graph.naming = model.inputs[i].name;
      if (graph.batch > 1 && !model.shapesGraph(i)) shape[0] = 1;
      // The copy can be stored in groups, where the plain order would be slow.
      inputs.push_back(model.shapesGraph(i)
                           ? graph.constant(shape, valuesFrom(tensor.values), type)
                           : graph.apply("identity", {graph.add({Input{static_cast<int>(i)}, {}, shape, type})}));
    }
    return importBlamingInput(model, std::move(graph), inputs);
  });
  runner_.run({.tensors = tensors}, download);
}

cv::Size Inference::sizeFor(cv::Size picture) const {
  return inputSize_.value_or(PictureInput(model_).size.value_or(picture));
}

void Inference::run(const TextureView& texture, std::span<const PictureSource::Region> regions, cv::Size size,
                    Download* download) {
  pictures_.set(texture, regions, size);
  const Source source = pictures_.source(PictureInput(model_).channels);
  const auto count = static_cast<int>(regions.size());
  runner_.select(fmt::format("{} of {}x{}: {}", count, size.width, size.height, fmt::join(source.macros, ",")),
                 [&] { return graphForPictures(model_, source, count, size); });
  runner_.run({.source = pictures_.arguments()}, download);
}

std::vector<std::string> Inference::tensorNames() const {
  std::vector<std::string> names;
  for (const auto& [name, id] : runner_.keptTensors()) names.push_back(name);
  return names;
}

ChannelPictures Inference::picturesOf(std::string_view name) const {
  const Id id = runner_.keptTensor(name);
  return {runner_.plan().graph[id], runner_.plan().graph.batch};
}

const engine::Texture& Inference::texture(std::string_view name) {
  const auto [lengths, strides] = picturesOf(name);
  engine::Texture& target = textures_.try_emplace(std::string(name), workspace_->device()).first->second;
  target.reshape({Format::RGBA32F, {lengths[0], lengths[1] * divideUp(lengths[2], 4) * lengths[3]}});
  runner_.read({"channels", "nn/channels.glsl", {runner_.keptTensor(name)}}, target,
               {{"lengths", lengths}, {"strides", strides}});
  return target;
}

Tensor Inference::tensor(std::string_view name) {
  constexpr int kWidth = 16384;
  const Id id = runner_.keptTensor(name);
  const Graph& graph = runner_.plan().graph;
  Tensor tensor{graph.wholeShapeOf(id), {}, graph[id].type};
  const int count = productOf(tensor.shape);
  engine::Texture values(workspace_->device(), {Format::R32F, {std::min(count, kWidth), divideUp(count, kWidth)}});
  runner_.read({"values", "nn/values.glsl", {id}}, values, {{"count", count}});
  const cv::Mat texels = workspace_->context().read(values.view());
  tensor.values.assign(texels.ptr<float>(), texels.ptr<float>() + count);
  return tensor;
}

}  // namespace fragsight::nn
