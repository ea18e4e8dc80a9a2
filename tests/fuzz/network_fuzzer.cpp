#include "tests/fuzz/network_fuzzer.hpp"

#include <algorithm>
#include <stdexcept>

#include "passes/nn/onnx/model.hpp"
#include "passes/nn/plan.hpp"

namespace fragsight::test {
namespace {

void checkReads(const nn::Plan& plan, const nn::Plan::Step& step, const std::vector<nn::Id>& held) {
  if (step.code.bindings.size() > 7) throw std::logic_error("a layer reads too many tensors");
  for (const auto& [node, weights] : step.code.bindings) {
    if (weights && weights->texels() < 100'000) std::ignore = weights->pack(*plan.graph[node].as<nn::Conv>());
    if (!weights && !plan.graph[node].is<nn::Constant>() && held[plan.slotOf[node]] != node)
      throw std::logic_error("a layer reads a tensor that is not there");
  }
}

/// Plays the plan, in which the steps of one wave may run in any order.
void checkSchedule(const nn::Plan& plan) {
  std::vector<nn::Id> held(plan.slots.size(), nn::kNone);
  for (nn::Id id = 0; id < plan.graph.size(); ++id) {
    if (plan.graph[id].is<nn::Input>()) held[plan.slotOf[id]] = id;
  }
  for (auto first = plan.steps.begin(); first != plan.steps.end();) {
    const auto last = std::ranges::upper_bound(plan.steps, first->wave, {}, &nn::Plan::Step::wave);
    const std::span wave(std::exchange(first, last), last);
    for (const auto& step : wave) held[plan.slotOf[step.root]] = nn::kNone;
    for (const auto& step : wave) checkReads(plan, step, held);
    for (const auto& step : wave) {
      if (std::exchange(held[plan.slotOf[step.root]], step.root) != nn::kNone)
        throw std::logic_error("two layers write one slot at once");
    }
  }
}

nn::Graph graphOf(const nn::onnx::Model& model) {
  nn::Graph graph;
  std::vector<nn::Id> inputs;
  for (const auto& [name, declared, type] : model.inputs) {
    const auto index = static_cast<int>(inputs.size());
    nn::Shape shape = declared.value_or(nn::Shape{1, 3, 8, 8});
    std::ranges::replace(shape, -1, 16);
    if (model.shapesGraph(index)) {
      const std::vector<float> ones(std::min(nn::productOf(shape), 10'000), 1);
      inputs.push_back(graph.constant(shape, nn::valuesFrom(ones), type));
    } else {
      inputs.push_back(graph.apply("identity", {graph.add({nn::Input{index}, {}, shape, type})}));
    }
  }
  return nn::onnx::import(model, std::move(graph), inputs);
}

}  // namespace

bool fuzzNetwork(std::string_view bytes) {
  try {
    const NetworkModel model = NetworkModel::fromBytes(bytes);
    if (!model.problems().empty()) return false;
    const nn::Graph graph = graphOf(contentsOf(model));
    for (const nn::Target target : {nn::Target{.software = true}, {.kernels = true, .cores = 16}, {.fuse = false}})
      checkSchedule(nn::Plan(graph, target, false));
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace fragsight::test

#ifdef FRAGSIGHT_FUZZING
#include "engine/embedded.hpp"

// Planning writes shaders without reading their files.
std::optional<std::string_view> fragsight::engine::embeddedFile(std::string_view /*path*/) { return {}; }

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  fragsight::test::fuzzNetwork({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
#endif
