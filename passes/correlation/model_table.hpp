#pragma once

#include "engine/pass.hpp"

namespace fragsight::correlation {

/// One kind of model for all objects, each in a band of rows, in two textures that take turns.
class ModelTable {
 public:
  /// `slot` is the shape of one object's band. The shader gives the next `models` from the last.
  ModelTable(engine::Workspace& workspace, const std::string& name, const engine::TextureShape& slot,
             const std::string& shader, const engine::Defines& defines);

  /// Fills a slot with zeros. It may be the one after the last.
  void clear(int slot);
  void update(std::vector<engine::Argument> arguments);
  [[nodiscard]] const engine::Texture& models() const { return models_.front(); }

 private:
  engine::TextureShape slot_;
  int slots_ = 1;
  engine::Texture spare_;
  engine::PingPong models_;
  engine::Pass clear_;
  engine::Pass update_;
};

}  // namespace fragsight::correlation
