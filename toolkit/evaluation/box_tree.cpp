#include "toolkit/evaluation/box_tree.hpp"

#include <algorithm>
#include <cmath>

namespace fragsight::evaluation {

BoxTree::BoxTree(std::span<const cv::Rect2d> boxes) {
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const cv::Rect2d& box = boxes[i];
    if (!box.empty() && std::isfinite(box.br().x + box.br().y)) nodes_.push_back({i, {box.tl(), box.br()}, {}});
  }
  build(nodes_);
}

void BoxTree::forEachTouching(const cv::Rect2d& box, const Visit& visit) const {
  if (!box.empty()) search(nodes_, {box.tl(), box.br()}, visit);
}

void BoxTree::build(std::span<Node> nodes) {
  if (nodes.empty()) return;
  Bounds all = nodes[0].own;
  cv::Point2d lastStart = all.low;
  for (const Node& node : nodes) {
    all.low = {std::min(all.low.x, node.own.low.x), std::min(all.low.y, node.own.low.y)};
    all.high = {std::max(all.high.x, node.own.high.x), std::max(all.high.y, node.own.high.y)};
    lastStart = {std::max(lastStart.x, node.own.low.x), std::max(lastStart.y, node.own.low.y)};
  }
  const bool across = lastStart.x - all.low.x > lastStart.y - all.low.y;
  const std::size_t middle = nodes.size() / 2;
  std::ranges::nth_element(nodes, nodes.begin() + static_cast<std::ptrdiff_t>(middle), {},
                           [across](const Node& node) { return across ? node.own.low.x : node.own.low.y; });
  nodes[middle].subtree = all;
  build(nodes.first(middle));
  build(nodes.subspan(middle + 1));
}

void BoxTree::search(std::span<const Node> nodes, const Bounds& sought, const Visit& visit) {
  const auto touches = [&](const Bounds& other) {
    return other.low.x <= sought.high.x && sought.low.x <= other.high.x && other.low.y <= sought.high.y &&
           sought.low.y <= other.high.y;
  };
  const std::size_t middle = nodes.size() / 2;
  if (nodes.empty() || !touches(nodes[middle].subtree)) return;
  if (touches(nodes[middle].own)) visit(nodes[middle].index);
  search(nodes.first(middle), sought, visit);
  search(nodes.subspan(middle + 1), sought, visit);
}

}  // namespace fragsight::evaluation
