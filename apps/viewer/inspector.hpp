#pragma once

#include "apps/viewer/session.hpp"

namespace fragsight::viewer {

/// Which texture fills the window, and how it looks.
struct Inspector {
  /// Empty for the picture. The style is chosen anew to suit the texture.
  void choose(const std::string& texture) {
    name = texture;
    styled = false;
  }
  /// The next or the previous of the pipeline's, with the picture between the last and the first.
  void cycle(Session& session, int direction);
  /// Finds the texture as it now is. Call it after any change to the session.
  void update(Session& session);

  std::string name;
  std::optional<TextureLayout> layout;
  DisplayStyle style;
  bool automaticRange = false;
  bool styled = false;  ///< Whether the style has been chosen for this texture.
};

/// What can be chosen: the picture, as an empty name, and then the pipeline's textures.
/// Asking makes a pipeline that went past GL render its textures, so ask only when the user does.
std::vector<std::string> inspectable(Session& session);

}  // namespace fragsight::viewer
