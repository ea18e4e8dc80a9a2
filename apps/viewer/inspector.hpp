#pragma once

#include "apps/viewer/session.hpp"

namespace fragsight::viewer {

/// Which texture fills the window, and how it looks.
struct Inspector {
  /// Empty for the picture. The look is chosen anew to suit the texture.
  void choose(const std::string& texture) {
    name = texture;
    settled = false;
  }
  /// The next or the previous of the pipeline's, with the picture between the last and the first.
  void cycle(const Session& session, int direction);
  /// Finds the texture as it now is. Call it after any change to the session.
  void update(Session& session);

  std::string name;
  std::optional<Layout> layout;
  Look look;
  bool automaticRange = false;
  bool settled = false;
};

/// What can be chosen: the picture, as an empty name, and then the pipeline's textures.
std::vector<std::string> inspectable(const Session& session);

}  // namespace fragsight::viewer
