// This folder reads ONNX files, and lowers their operators to the operations of a `Graph`.
#pragma once

#include <functional>
#include <set>

#include "passes/nn/graph.hpp"

namespace fragsight::nn::onnx {

constexpr int kMinOpset = 9;
/// A later opset may give an operator a new attribute or meaning, which the lowering would pass over.
constexpr int kMaxOpset = 29;
/// This counts all of a model's tensors.
constexpr int kMaxWeights = 250'000'000;
/// A file may have 4 bytes for each weight, and so may its external data.
constexpr int kMaxMegabytes = 4 * (kMaxWeights / 1'000'000);

struct StoredTensor {
  Shape shape;
  Values values;  ///< It is null if the elements are not numbers.
  ElementType type = ElementType::Float;
};

struct Body;

/// A single number is held as a list of one.
struct Attribute {
  std::vector<double> numbers;
  std::string text;
  std::optional<StoredTensor> tensor;
  std::shared_ptr<Body> body;
};

struct Step {
  /// It is null if the step has no such attribute.
  [[nodiscard]] const Attribute* attribute(std::string_view name) const {
    const auto found = attributes.find(name);
    return found != attributes.end() ? &found->second : nullptr;
  }

  std::string op;  ///< Outside the standard domain it starts with the domain and a dot.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, Attribute, std::less<>> attributes;
};

/// The model's graph, or a branch of an If.
struct Body {
  std::vector<std::shared_ptr<const Step>> steps;
  std::map<std::string, StoredTensor> initializers;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
};

/// What a file holds, as it stands.
struct File {
  std::string bytes;  ///< Any external data has been added to them.
  int opset = 0;
  std::map<std::string, std::string> metadata;
  Body body;
};

/// Gives a file of external data by the name that the model has for it, or throws.
using ExternalData = std::function<std::string(const std::string& location)>;

/// Throws unless the bytes are a model.
std::shared_ptr<const File> parse(std::string bytes, const ExternalData& external);

/// The part of a file that gives certain outputs.
struct Model {
  /// Throws if a tensor is missing or given twice, or if there is a cycle.
  Model(std::shared_ptr<const File> whole, std::vector<TensorInfo> wanted);

  /// Whether an input's values are shapes, weights or the like, which a graph needs before it can run.
  [[nodiscard]] bool shapesGraph(std::size_t input) const { return fixed.contains(inputs[input].name); }

  std::shared_ptr<const File> file;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  std::vector<std::shared_ptr<const Step>> steps;  ///< Each comes after those that it reads.
  std::set<std::string> fixed;                     ///< These tensors must be known when the graph is built.
  std::set<std::string> read;
};

/// Visits each step, and those of its branches.
void forEachStep(std::span<const std::shared_ptr<const Step>> steps, const std::function<void(const Step&)>& visit);

std::vector<std::string> problemsOf(const Model& model);

/// Adds the model to a graph that has a node for each of its inputs. Requires that it has no problems.
Graph import(const Model& model, Graph graph, const std::vector<Id>& inputs);

/// What a number of ONNX's TensorProto.DataType stands for. It is empty for strings and the like.
std::optional<ElementType> elementTypeOf(int dataType);

}  // namespace fragsight::nn::onnx

namespace fragsight {

const nn::onnx::Model& contentsOf(const NetworkModel& model);

}  // namespace fragsight
