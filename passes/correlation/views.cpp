#include "passes/correlation/views.hpp"

namespace fragsight::correlation {

ViewList::ViewList(std::span<const View> views) : size_(static_cast<int>(views.size())) {
  for (std::size_t next = 0; const View& view : views) {
    const auto& [centre, axes] = view.placement;
    vectors_.at(next++) = {axes(0, 0), axes(1, 0), axes(0, 1), axes(1, 1)};
    vectors_.at(next++) = {centre.x, centre.y, static_cast<float>(view.slot), view.wide ? 1.F : 0.F};
    vectors_.at(next++) = {view.rate, view.sizeSteps[0], view.sizeSteps[1], 0};
  }
}

std::vector<engine::Argument> ViewList::with(engine::Arguments others) const {
  const engine::UniformType& vec4 = engine::uniformTypeOf(engine::UniformKind::Float, 4, 1);
  std::vector<engine::Argument> arguments{{"views", engine::UniformData{&vec4, 3 * kMaxViews, vectors_.data()}},
                                          {"viewCount", size_}};
  arguments.insert(arguments.end(), others);
  return arguments;
}

engine::Defines viewDefines() {
  engine::Defines defines;
  return defines.set("CELL", kCell).set("GRID", kGrid).set("OBJECT_CELLS", kObjectCells).set("MAX_VIEWS", kMaxViews);
}

}  // namespace fragsight::correlation
