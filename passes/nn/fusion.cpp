#include "passes/nn/fusion.hpp"

#include <algorithm>
#include <set>

#include "passes/nn/lanes.hpp"
#include "passes/nn/simplify.hpp"

namespace fragsight::nn {
namespace {

/// One of a shader's eight blocks is its target.
constexpr std::size_t kMaxBindings = 7;
/// A shader's size is counted as 1 for each step and this for each fetch.
constexpr double kFetchCost = 4;
constexpr double kMaxCost = 200;
constexpr std::size_t kMaxEpilogue = 24;
/// With so many threads a GPU is busy, and each may take several pixels.
constexpr double kThreadsForCore = 512;

bool isPointwise(const Window& window) { return window.kernel.area() == 1 && window.stride.area() == 1; }

bool poolsQuads(const Graph& graph, const Node& node) {
  const auto* pool = node.as<Pool>();
  return pool != nullptr && pool->window == Window{{2, 2}, {2, 2}} &&
         (cv::Rect({}, graph[node.inputs[0]].size()) & cv::Rect({}, node.size() * 2)).size() == node.size() * 2;
}

class Fuser {
 public:
  Fuser(const Graph& graph, const Target& target)
      : graph_(graph),
        target_(target),
        readers_(readersIn(graph)),
        stored_(graph.size()),
        anchorOf_(graph.size(), kNone),
        endOf_(graph.size(), kNone),
        inlined_(graph.size()),
        pooled_(graph.size()) {
    // Where two convolutions are added, the later one takes the sum.
    for (Id id = graph.size() - 1; id >= 0; --id) {
      if (graph[id].is<Conv, Pool, Reduce>()) claimEpilogue(id);
    }
    chooseLanes();
    chooseStored();
    boundShaders();
  }

  [[nodiscard]] Fusion result() const {
    Fusion fusion{std::vector<std::optional<Layout>>(graph_.size()), {}};
    std::vector<bool> feedsConv(graph_.size());
    for (Id id = graph_.size() - 1; id >= 0; --id) {
      for (const Id input : graph_[id].inputs)
        feedsConv[input] = feedsConv[input] || feedsConv[id] || graph_[id].is<Conv>();
    }
    for (Id id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      if (!stored_[id]) continue;
      Layout& layout = fusion.layouts[id].emplace(Layout{lanes_[id]});
      if (node.is<Input, Constant>()) continue;
      Layer& layer = fusion.layers.emplace_back(Layer{id});
      findAnchor(id, layer);
      const bool convolves = layer.anchor != kNone && graph_[layer.anchor].is<Conv>();
      // Statistics, indices and decoded boxes need more than 16 bits.
      layout.half = target_.half && node.type == ElementType::Float && layout.lane != Layout::kFlat &&
                    (convolves || (feedsConv[id] && layer.anchor == kNone));
      layer.staged = convolves && isStaged(layer.anchor);
      if (convolves && !layer.staged) layout.tile = tileFor(layer, layout.half);
    }
    return fusion;
  }

 private:
  /// How often a layer asks for each of a node's values.
  enum class Use { Never, Staged, Once, Often };
  struct Uses {
    Use use = Use::Never;
    Id layer = kNone;
  };

  [[nodiscard]] bool isLarge(const Node& node) const {
    return volumeOf(node.shape) * graph_.batch / kLanes >= 4 * kThreadsForCore * target_.cores;
  }

  [[nodiscard]] bool canTile(const Node& node) const {
    const Window& window = node.as<Conv>()->window;
    return !isDepthwise(graph_, node) || (window.dilation.area() == 1 && window.kernel.width <= 7 &&
                                          std::max(window.stride.width, window.stride.height) <= 2);
  }

  /// Staging pays where it lets the input be fused, or where threads must share a sum to keep the GPU busy.
  [[nodiscard]] bool isStaged(Id id) const {
    const Node& node = graph_[id];
    const Conv& conv = *node.as<Conv>();
    if (!target_.kernels || conv.groups != 1 || isDepthwise(graph_, node) || pooled_[id]) return false;
    return isPointwise(conv.window) || (graph_[node.inputs[0]].shape[1] > kLanes && !isLarge(node));
  }

  [[nodiscard]] cv::Size tileFor(const Layer& layer, bool half) const {
    const Node& conv = graph_[layer.anchor];
    // A fragment has eight outputs, and llvmpipe needs all of them to make up for its slow fetches.
    const cv::Size tile(target_.software && !target_.kernels && half ? 4 : 2, 2);
    if (layer.pool != kNone) return tile / 2;
    if (!canTile(conv) || (target_.kernels && !isLarge(conv)) || conv.size().area() == 1) return {1, 1};
    return conv.size().height == 1 ? cv::Size(tile.area(), 1) : tile;
  }

  /// Finds the most elementwise steps after the anchor of which only the last is read elsewhere.
  void claimEpilogue(Id anchor) {
    std::vector<Id> chain{anchor};
    std::set<Id> outside(readers_[anchor].begin(), readers_[anchor].end());
    std::size_t length = 1;
    while (target_.fuse && chain.size() < kMaxEpilogue && *outside.begin() != kNone) {
      const Id next = outside.extract(outside.begin()).value();
      if (!graph_[next].is<Elementwise>() || graph_[next].shape != graph_[anchor].shape || anchorOf_[next] != kNone)
        break;
      chain.push_back(next);
      if (outside.empty()) length = chain.size();
      outside.insert(readers_[next].begin(), readers_[next].end());
    }
    chain.resize(length);
    for (const Id member : chain) anchorOf_[member] = anchor;
    endOf_[anchor] = chain.back();
    const std::vector<Id>& next = readers_[chain.back()];
    if (target_.fuse && graph_[anchor].is<Conv>() && canTile(graph_[anchor]) && next.size() == 1 && next[0] != kNone &&
        poolsQuads(graph_, graph_[next[0]]))
      pooled_[anchor] = pooled_[next[0]] = true;
  }

  void chooseLanes() {
    for (Id id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      const auto read = [&](const auto& test) {
        return std::ranges::any_of(readers_[id], [&](Id reader) { return reader != kNone && test(graph_[reader]); });
      };
      int lane = laneFor(graph_, node, lanes_);
      if (!node.is<Input>() && read([](const Node& reader) { return reader.is<Conv, Pool>(); })) lane = 1;
      if (read([&](const Node& reader) { return reader.is<Resample>() && reader.inputs[1] == id; })) lane = 1;
      lanes_.push_back(anchorOf_[id] != kNone && anchorOf_[id] != id ? lanes_[anchorOf_[id]] : lane);
    }
  }

  /// Whether a group of the node comes from one group of a stored tensor.
  [[nodiscard]] bool keepsGroups(Id id, int axis, int depth = 0) const {
    constexpr int kMaxDepth = 6;
    const Node& node = graph_[id];
    if (!node.is<View, Reshape, Concat>()) return lanes_[id] == axis || graph_.scalarOf(id);
    if (depth == kMaxDepth) return false;
    if (node.is<Concat>()) {
      return joinsWholeGroups(graph_, node, axis) &&
             std::ranges::all_of(node.inputs, [&](Id input) { return keepsGroups(input, axis, depth + 1); });
    }
    const std::optional<int> inner = sameGroups(graph_, node, axis);
    return inner && keepsGroups(node.inputs[0], *inner, depth + 1);
  }

  [[nodiscard]] bool isOuterProduct(Id id) const {
    const Node& node = graph_[id];
    const auto smaller = [&](Id input) { return volumeOf(graph_[input].shape) < volumeOf(node.shape); };
    return node.is<Elementwise>() && readers_[id].size() == 1 && readers_[id][0] != kNone &&
           graph_[readers_[id][0]].is<Reduce>() && std::ranges::all_of(node.inputs, smaller);
  }

  /// Whether the end of an epilogue is worked out where it is read, with its anchor.
  [[nodiscard]] bool inlinesAnchor(Id anchor, const Uses& uses) const {
    const Node& node = graph_[anchor];
    if (!target_.fuse || pooled_[anchor] || !(node.is<Pool>() || isDepthwise(graph_, node))) return false;
    if (uses.use == Use::Staged) return true;
    return target_.kernels && uses.use == Use::Once && graph_[uses.layer].is<Output>() && node.shape[1] <= 2 * kLanes;
  }

  bool stores(Id id, const Uses& uses) {
    const Node& node = graph_[id];
    if (node.is<Constant>()) return !graph_.scalarOf(id) || std::ranges::count(graph_.outputs, id) > 0;
    if (node.is<Input, Output>() || readers_[id].back() == kNone) return true;
    if (const Id anchor = anchorOf_[id]; anchor != kNone) {
      if (id != endOf_[anchor] || (pooled_[anchor] && graph_[anchor].is<Conv>())) return false;
      inlined_[anchor] = inlinesAnchor(anchor, uses);
      return !inlined_[anchor];
    }
    if (isOuterProduct(id)) return false;
    if (!target_.fuse) return true;
    if (const auto* source = node.as<Source>()) return !source->cheap;
    if (uses.use != Use::Often) return false;
    // llvmpipe runs all sides of a branch, so each reading of a concatenation would fetch from all of its inputs.
    if (target_.software && !target_.kernels && node.is<Concat>()) return true;
    return !node.is<View, Reshape, Concat>() || !keepsGroups(id, lanes_[id]);
  }

  /// How often the node asks for an input's values, if it is asked for its own so often.
  [[nodiscard]] Use useOf(Id id, Id input, Use own) const {
    const Node& node = graph_[id];
    if (const auto* conv = node.as<Conv>()) return isStaged(id) && isPointwise(conv->window) ? Use::Staged : Use::Often;
    if (const auto* pool = node.as<Pool>()) return pool->window.kernel == pool->window.stride ? Use::Once : Use::Often;
    if (node.is<Reduce>()) return Use::Once;
    if (const auto* concat = node.as<Concat>())
      return concat->axis == 1 && joinsWholeGroups(graph_, node, 1) ? own : std::max(own, Use::Once);
    if (node.is<Resample, Take>() || volumeOf(graph_[input].shape) < volumeOf(node.shape)) return Use::Often;
    return node.is<Elementwise>() ? own : std::max(own, Use::Once);
  }

  void chooseStored() {
    std::vector<Uses> uses(graph_.size());
    for (Id id = graph_.size() - 1; id >= 0; --id) {
      stored_[id] = stores(id, uses[id]);
      const Uses own = stored_[id] ? Uses{Use::Once, id} : uses[id];
      for (const Id input : graph_[id].inputs) {
        Uses& other = uses[input];
        const bool shared = other.use != Use::Never && other.layer != own.layer;
        other = {shared ? Use::Often : std::max(other.use, useOf(id, input, own.use)), own.layer};
      }
    }
  }

  /// What a node's function comes to, with those that it calls.
  struct Weight {
    std::set<Id> bindings;
    double cost = 1;
  };

  [[nodiscard]] Weight weightOf(Id id, const std::vector<Weight>& earlier) const {
    const Node& node = graph_[id];
    const double taps = node.is<Resample>() ? std::min(graph_[node.inputs[1]].shape[1] / 2, 4) : 1;
    Weight weight;
    // A convolution's weights count under a key that no tensor has.
    if (node.is<Conv>()) weight.bindings.insert(kNone - 1 - id);
    for (const Id input : node.inputs) {
      const Weight own = stored_[input] ? Weight{{input}, kFetchCost} : earlier[input];
      weight.bindings.insert(own.bindings.begin(), own.bindings.end());
      weight.cost += taps * own.cost;
    }
    return weight;
  }

  /// Stores more nodes, until no shader is too large or reads too many tensors.
  void boundShaders() {
    std::vector<Weight> weights(graph_.size());
    for (Id id = 0; id < graph_.size();) {
      weights[id] = weightOf(id, weights);
      const bool crowded = weights[id].bindings.size() > kMaxBindings;
      const auto gain = [&](Id input) {
        if (stored_[input] || graph_[input].is<Constant>() || isOuterProduct(input)) return -1.0;
        return crowded ? static_cast<double>(weights[input].bindings.size()) : weights[input].cost;
      };
      const auto heaviest = std::ranges::max_element(graph_[id].inputs, {}, gain);
      if ((crowded || weights[id].cost > kMaxCost) && gain(*heaviest) >= 0) {
        stored_[*heaviest] = true;
      } else {
        ++id;
      }
    }
  }

  void findAnchor(Id id, Layer& layer) const {
    const Node& node = graph_[id];
    const Id anchor = anchorOf_[id];
    if (anchor == kNone || inlined_[anchor]) return;
    if (anchor == id && !node.is<Pool>()) {
      layer.anchor = id;
      return;
    }
    for (const Id input : node.inputs) {
      const bool follows = anchor == id ? pooled_[id] : anchorOf_[input] == anchor;
      if (!follows || stored_[input] || layer.anchor != kNone) continue;
      findAnchor(input, layer);
      if (anchor == id && layer.anchor != kNone) layer.pool = id;
    }
  }

  const Graph& graph_;
  Target target_;
  std::vector<std::vector<Id>> readers_;
  std::vector<int> lanes_;
  std::vector<bool> stored_;
  std::vector<Id> anchorOf_;  ///< It is set for each anchor, and for the steps of its epilogue.
  // The rest are by anchor.
  std::vector<Id> endOf_;
  std::vector<bool> inlined_;
  std::vector<bool> pooled_;  ///< It is set for a convolution and for the pooling that its layer takes on.
};

}  // namespace

bool isDepthwise(const Graph& graph, const Node& node) {
  constexpr int kMaxUnrolled = 32;
  const auto* conv = node.as<Conv>();
  return conv != nullptr && conv->groups == node.shape[1] && conv->groups == graph[node.inputs[0]].shape[1] &&
         conv->window.kernel.width <= kMaxUnrolled;
}

Fusion fuse(const Graph& graph, const Target& target) { return Fuser(graph, target).result(); }

}  // namespace fragsight::nn
