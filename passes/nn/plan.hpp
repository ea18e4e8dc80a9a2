#pragma once

#include "passes/nn/layer_code.hpp"

namespace fragsight::nn {

/// All that the host works out for a graph: its layers' shaders, their order, and the memory that they share.
struct Plan {
  struct Step {
    Id root;
    int wave;  ///< The steps of one wave do not depend on each other.
    Code code;
  };

  /// Memory for one tensor at a time. Tensors can share a slot only if they are of one kind.
  struct Slot {
    using Kind = std::pair<int, int>;  ///< For a texture these are its planes and its sheet's shift.
    static constexpr Kind kForInputs{-1, -1};
    Kind kind;
    int number;  ///< It counts the slots of that kind.
    std::size_t bytes;
  };

  /// With `keepTensors` no slot is shared.
  Plan(Graph whole, const Target& target, bool keepTensors);

  /// The size of a stored tensor.
  [[nodiscard]] std::size_t bytesOf(Id id) const;
  [[nodiscard]] int itemsOf(Id id) const;
  /// Whether the node's tensor is still there after a run.
  [[nodiscard]] bool keeps(Id id) const;

  Target target;
  bool keepTensors;
  Graph graph;
  Fusion fusion;
  std::vector<Step> steps;
  std::vector<Slot> slots;
  std::vector<int> slotOf;  ///< It has an entry for each stored node but the constants.
  double bytes = 0;         ///< This is the sum of the slots, the weights and the constants.
  std::size_t largestBytes = 0;

 private:
  [[nodiscard]] Slot::Kind kindOf(Id id) const;
  void schedule();
  void shareMemory();
};

}  // namespace fragsight::nn
