#include <cmath>
#include <numeric>
#include <ranges>

#include "engine/fail.hpp"
#include "passes/nn/onnx/operators.hpp"

namespace fragsight::nn::onnx {
namespace {

class Importer {
 public:
  Importer(const Model& model, Graph& graph) : model_(model), graph_(graph), scopes_{Scope{&model.file->body, {}}} {}

  void define(const std::string& name, Id id) { scopes_.back().tensors[name] = graph_.name(id, name); }

  Id find(const std::string& name) {
    for (auto& [body, tensors] : std::views::reverse(scopes_)) {
      if (const auto known = tensors.find(name); known != tensors.end()) return known->second;
      const auto stored = body->initializers.find(name);
      if (stored == body->initializers.end()) continue;
      const auto& [shape, values, type] = stored->second;
      if (!values) fail(ErrorKind::Model, "the tensor '{}' does not hold numbers of a known type", name);
      return tensors[name] = graph_.constant(shape, values, type);
    }
    fail(ErrorKind::Model, "it has no tensor '{}'", name);
  }

  void run(std::span<const std::shared_ptr<const Step>> steps) {
    for (const auto& step : steps) {
      const std::string first = step->outputs.empty() ? "" : step->outputs[0];
      try {
        graph_.naming = first;
        const std::vector<Id> outputs = lower(*step);
        for (std::size_t i = 0; i < std::min(outputs.size(), step->outputs.size()); ++i)
          define(step->outputs[i], outputs[i]);
      } catch (const Error& error) {
        fail(ErrorKind::Model, "at the {} that gives '{}', {}", step->op, first, error.what());
      }
    }
  }

 private:
  /// A branch's names are its own, and another branch may use them again.
  struct Scope {
    const Body* body;
    std::map<std::string, Id> tensors;
  };

  std::vector<Id> lower(const Step& step) {
    std::vector<Id> inputs;
    inputs.reserve(step.inputs.size());
    for (const std::string& name : step.inputs) inputs.push_back(name.empty() ? kNone : find(name));
    Call call(graph_, step, model_.file->opset, std::move(inputs));
    if (step.op == "If") return branch(call);
    const Id first = operatorNamed(step.op)->lower(call);
    call.furtherOutputs.insert(call.furtherOutputs.begin(), first);
    return call.furtherOutputs;
  }

  std::vector<Id> branch(const Call& call) {
    const Values condition = call.values(0);
    require(condition->size() == 1, "its condition is not one value");
    const Attribute* chosen = call.step.attribute(condition->front() != 0 ? "then_branch" : "else_branch");
    require(chosen != nullptr && chosen->body, "it lacks a branch");
    scopes_.push_back({chosen->body.get(), {}});
    run(chosen->body->steps);
    std::vector<Id> outputs;
    for (const TensorInfo& output : chosen->body->outputs) outputs.push_back(find(output.name));
    scopes_.pop_back();
    return outputs;
  }

  const Model& model_;
  Graph& graph_;
  std::vector<Scope> scopes_;
};

}  // namespace

Graph import(const Model& model, Graph graph, const std::vector<Id>& inputs) {
  Importer importer(model, graph);
  for (std::size_t i = 0; i < inputs.size(); ++i) importer.define(model.inputs[i].name, inputs[i]);
  importer.run(model.steps);
  for (const TensorInfo& output : model.outputs) {
    const Id result = importer.find(output.name);
    graph.outputs.push_back(
        graph.add({Output{}, {result}, graph.shapeOf(result), graph[result].type, output.name, true}));
  }
  return graph;
}

const Operator* operatorNamed(std::string_view name) {
  static const Operators kOperators = [] {
    Operators operators{{"If", {{}, 0}}};
    for (const auto add : {addArithmetic, addIndexing, addReductions, addResizing, addShaping, addWindows})
      add(operators);
    return operators;
  }();
  const auto found = kOperators.find(name);
  return found != kOperators.end() ? &found->second : nullptr;
}

void require(bool condition, std::string_view complaint) {
  if (!condition) fail(ErrorKind::Model, "{}", complaint);
}

int saturated(double number) {
  constexpr double kLargest = 1e9;
  require(!std::isnan(number), "it has NaN for a whole number");
  return static_cast<int>(std::clamp(number, -kLargest, kLargest));
}

std::vector<int> axesFrom(int first, int last) {
  std::vector<int> axes(std::max(last - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Id listOf(Graph& graph, const std::vector<int>& numbers, const std::optional<Shape>& shape) {
  return graph.constant(shape.value_or(Shape{rankOf(numbers)}), valuesFrom({numbers.begin(), numbers.end()}),
                        ElementType::Integer);
}

std::size_t tableSize(double count) {
  constexpr double kMaxTable = 1 << 24;
  const bool fits = count >= 0 && count <= kMaxTable;
  if (!fits) fail(ErrorKind::Model, "it needs a table of {:g} values, past the limit of {:.0f}", count, kMaxTable);
  return static_cast<std::size_t>(count);
}

Id Call::in(std::size_t input) const {
  if (!has(input)) fail(ErrorKind::Model, "it lacks its input number {}", input + 1);
  return inputs[input];
}

Values Call::values(std::size_t input) const {
  Values values = graph.valuesOf(in(input));
  if (!values) fail(ErrorKind::Model, "its input '{}' must not depend on the picture", step.inputs[input]);
  return values;
}

float Call::real(std::string_view name, float standard) const {
  const Attribute* own = step.attribute(name);
  if (own == nullptr) return standard;
  // A writer may leave out a number that is 0.
  return own->numbers.empty() ? 0 : static_cast<float>(own->numbers[0]);
}

int Call::integer(std::string_view name, int standard) const {
  return step.attribute(name) != nullptr ? saturated(real(name, 0)) : standard;
}

std::string Call::text(std::string_view name, const std::string& standard) const {
  const Attribute* own = step.attribute(name);
  return own != nullptr && !own->text.empty() ? own->text : standard;
}

std::vector<double> Call::reals(std::string_view name, std::size_t input) const {
  if (has(input)) {
    const Values given = values(input);
    tableSize(static_cast<double>(given->size()));
    return {given->begin(), given->end()};
  }
  return step.attribute(name) != nullptr ? step.attribute(name)->numbers : std::vector<double>();
}

std::vector<int> Call::integers(std::string_view name, std::size_t input) const {
  std::vector<int> numbers;
  for (const double number : reals(name, input)) numbers.push_back(saturated(number));
  return numbers;
}

int Call::axis(int given, std::optional<int> rank) const {
  const int count = rank ? *rank : this->rank();
  if (given < -count || given >= count) fail(ErrorKind::Model, "there is no axis {} among {}", given, count);
  return given < 0 ? given + count : given;
}

std::vector<int> Call::axes(std::vector<int> given, std::optional<int> rank) const {
  for (int& each : given) each = axis(each, rank);
  require(std::set(given.begin(), given.end()).size() == given.size(), "it names an axis twice");
  return given;
}

}  // namespace fragsight::nn::onnx
