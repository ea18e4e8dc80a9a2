#include "passes/hog/layout.hpp"

#include <numeric>

#include "passes/pyramid/pyramid.hpp"

namespace fragsight {

HogLayout::HogLayout(const HogGeometry& geometry)
    : cells(1, 1),
      reach(1, 1),
      alignment(std::lcm(geometry.stride.width, kPixelsPerTexel), geometry.stride.height),
      votes(geometry.bins) {
  const cv::Size blockCells(geometry.block.width / geometry.cell.width, geometry.block.height / geometry.cell.height);
  switch (geometry.norm) {
    case HogNorm::L2:
      support = geometry.cell;
      reach = blockCells;
      break;
    case HogNorm::L2Hys:
      cells = blockCells;
      support = geometry.block;
      break;
    case HogNorm::PerCell:
      support = geometry.cell * 2;
      reach = {3, 3};
      votes += kPatterns + 3;
      context = geometry.cell + geometry.cell / 2;
      break;
  }
}

}  // namespace fragsight
