#include "passes/user/pipeline.hpp"

namespace fragsight::user {

Pipeline::Pipeline(const Context& context, Recipe recipe, const ShaderOptions& options)
    : runner_(context, std::move(recipe), options),
      queue_(runner_.workspace(), options.framesInFlight, [] { return Deliveries(); }),
      outputs_(std::make_shared<const Names>(runner_.recipe().outputsFor(options.outputs))) {}

void Pipeline::startReading(Queue::Slot& slot) {
  engine::Device& device = runner_.workspace().device();
  auto& [readbacks, done] = slot.list;
  while (readbacks.size() < outputs_->size()) readbacks.emplace_back(device);
  for (auto readback = readbacks.begin(); const std::string& name : *outputs_) (readback++)->start(texture(name));
  done = engine::Fence(device);
  slot.plan = outputs_;
}

Pipeline::Textures Pipeline::collect() {
  const engine::Device::Scope scope(runner_.workspace().device());
  auto& [deliveries, names] = queue_.pop();
  deliveries.done.wait();
  Textures textures;
  for (auto readback = deliveries.readbacks.begin(); const std::string& name : *names)
    textures[name] = (readback++)->finish().clone();
  return textures;
}

}  // namespace fragsight::user
