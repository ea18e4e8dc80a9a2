#pragma once

#include <functional>
#include <opencv2/core/types.hpp>
#include <span>
#include <vector>

namespace fragsight::evaluation {

/// A bounding volume hierarchy, so that in a crowded image a detection is compared only with the boxes near it.
class BoxTree {
 public:
  using Visit = std::function<void(std::size_t index)>;

  explicit BoxTree(std::span<const cv::Rect2d> boxes);

  /// Visits, in no set order, every box that touches this one. Boxes that are empty or not finite touch nothing.
  void forEachTouching(const cv::Rect2d& box, const Visit& visit) const;

 private:
  struct Bounds {
    cv::Point2d low;
    cv::Point2d high;
  };
  /// The node in the middle of a range is its root, and the two halves are its children.
  struct Node {
    std::size_t index;
    Bounds own;
    Bounds subtree;
  };

  static void build(std::span<Node> nodes);
  static void search(std::span<const Node> nodes, const Bounds& sought, const Visit& visit);

  std::vector<Node> nodes_;
};

}  // namespace fragsight::evaluation
