#include "passes/correlation/model_table.hpp"

namespace fragsight::correlation {

ModelTable::ModelTable(engine::Workspace& workspace, const std::string& name, const engine::TextureShape& slot,
                       const std::string& shader, const engine::Defines& defines)
    : slot_(slot),
      spare_(workspace.device()),
      models_(workspace.texture(name, slot), spare_),
      clear_(workspace, name, "correlation/clear_slot.glsl"),
      update_(workspace, name, shader, defines) {}

void ModelTable::clear(int slot) {
  const auto [width, height] = slot_.size;
  const int slots = std::max(slots_, slot + 1);
  clear_.run(models_.back().reshape({slot_.format, {width, height * slots}}),
             {{"models", models()}, {"rows", cv::Point(slot, slot + 1) * height}});
  models_.swap();
  slots_ = slots;
}

void ModelTable::update(std::vector<engine::Argument> arguments) {
  arguments.emplace_back("models", models());
  update_.run(models_.back().reshape({slot_.format, models().size()}), arguments);
  models_.swap();
}

}  // namespace fragsight::correlation
