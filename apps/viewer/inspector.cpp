#include "apps/viewer/inspector.hpp"

#include "engine/format.hpp"

namespace fragsight::viewer {
namespace {

using Mode = DisplayStyle::Mode;

DisplayStyle styleFor(const TextureLayout& layout) {
  const Mode flat = layout.colours ? Mode::Colours : Mode::Plane;
  const bool grey = layout.white > 0 || layout.strokes;
  return {.mode = layout.strokes ? Mode::Strokes : flat,
          .map = grey ? ColourMap::Grey : ColourMap::Viridis,
          .range = {0, layout.white}};
}

}  // namespace

std::vector<std::string> inspectable(Session& session) {
  std::vector<std::string> names;
  if (session.result() && !session.busy()) names = session.pipeline().textureNames();
  names.insert(names.begin(), "");
  return names;
}

void Inspector::cycle(Session& session, int direction) {
  const std::vector<std::string> names = inspectable(session);
  const auto index = std::ranges::find(names, name) - names.begin();
  choose(names[(index + direction + std::ssize(names)) % std::ssize(names)]);
}

void Inspector::update(Session& session) {
  const std::optional<TextureLayout> before = std::exchange(layout, std::nullopt);
  if (!name.empty() && session.result() && std::ranges::count(inspectable(session), name) == 0) choose({});
  if (!session.frame()) return;
  if (name.empty() || !session.result()) {
    layout.emplace(session.pictureTexture());
    // It is as bright as in a saved picture.
    layout->white = engine::traitsOf(layout->texture.format).component == engine::Component::Float ? 1 : 255;
    style = styleFor(*layout);
    style.smooth = true;
    styled = false;
    return;
  }
  layout = session.pipeline().layoutOf(name);
  if (!styled || !before || before->planes != layout->planes || before->packing != layout->packing ||
      before->strokes != layout->strokes) {
    style = styleFor(*layout);
    automaticRange = layout->white == 0;
    styled = true;
  }
  if (automaticRange) style.range = session.painter().rangeOf(*layout, style);
}

}  // namespace fragsight::viewer
