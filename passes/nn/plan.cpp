#include "passes/nn/plan.hpp"

#include <algorithm>

#include "passes/nn/simplify.hpp"

namespace fragsight::nn {

Plan::Plan(Graph whole, const Target& target, bool keepTensors)
    : target(target),
      keepTensors(keepTensors),
      graph(target.fuse ? simplified(std::move(whole)) : pruned(std::move(whole))),
      fusion(fuse(graph, target)),
      slotOf(graph.size(), kNone) {
  schedule();
  shareMemory();
  const auto count = [this](std::size_t more) {
    bytes += static_cast<double>(more);
    largestBytes = std::max(largestBytes, more);
  };
  for (const Slot& slot : slots) count(slot.bytes);
  for (const Step& step : steps) {
    for (const auto& [node, weights] : step.code.bindings) {
      if (weights) count(std::size_t{kTexelBytes} * weights->texels());
      if (graph[node].is<Constant>()) count(bytesOf(node));
    }
  }
}

int Plan::itemsOf(Id id) const {
  return fusion.layouts[id].value().items(graph[id].shape, graph[id].is<Constant>() ? 1 : graph.batch);
}

std::size_t Plan::bytesOf(Id id) const {
  return std::size_t{kTexelBytes} * lengthOf(1.0 * itemsOf(id) * fusion.layouts[id].value().planes());
}

bool Plan::keeps(Id id) const {
  return slotOf[id] != kNone && (keepTensors || std::ranges::count(graph.outputs, id) > 0);
}

Plan::Slot::Kind Plan::kindOf(Id id) const {
  if (graph[id].is<Input>()) return Slot::kForInputs;
  return target.kernels ? Slot::Kind() : Slot::Kind(fusion.layouts[id].value().planes(), Sheet(itemsOf(id)).shift);
}

void Plan::schedule() {
  std::vector<int> waves(graph.size());
  for (const Layer& layer : fusion.layers) {
    if (itemsOf(layer.root) == 0) continue;
    Code code = codeFor(graph, fusion, target, layer);
    int wave = 1;
    for (const auto& [node, weights] : code.bindings) wave = std::max(wave, weights ? 0 : waves[node] + 1);
    waves[layer.root] = wave;
    steps.push_back({layer.root, wave, std::move(code)});
  }
  std::ranges::stable_sort(steps, {}, &Step::wave);
}

void Plan::shareMemory() {
  constexpr int kForGood = std::numeric_limits<int>::max();
  std::vector<int> lastRead(graph.size());
  for (const Step& step : steps) {
    for (const auto& [node, weights] : step.code.bindings) lastRead[node] = weights ? lastRead[node] : step.wave;
  }
  for (const Id output : graph.outputs) lastRead[output] = kForGood;

  std::vector<int> busyUntil;
  const auto place = [&](Id id, int wave) {
    const std::size_t needed = bytesOf(id);
    const Slot::Kind kind = kindOf(id);
    const auto misfit = [&](int slot) {
      return std::max(slots[slot].bytes, needed) - std::min(slots[slot].bytes, needed);
    };
    int best = kNone;
    for (int slot = 0; slot < std::ssize(slots); ++slot) {
      if (slots[slot].kind == kind && busyUntil[slot] < wave && (best == kNone || misfit(slot) < misfit(best)))
        best = slot;
    }
    if (best == kNone) {
      best = static_cast<int>(slots.size());
      slots.push_back({kind, static_cast<int>(std::ranges::count(slots, kind, &Slot::kind)), 0});
      busyUntil.push_back(0);
    }
    slots[best].bytes = std::max(slots[best].bytes, needed);
    busyUntil[best] = keepTensors ? kForGood : std::max(lastRead[id], wave);
    slotOf[id] = best;
  };
  for (Id id = 0; id < graph.size(); ++id) {
    if (graph[id].is<Input>()) place(id, 0);
  }
  for (const Step& step : steps) place(step.root, step.wave);
}

}  // namespace fragsight::nn
