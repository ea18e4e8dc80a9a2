#include "apps/viewer/inspector.hpp"

#include "engine/gl.hpp"

namespace fragsight::viewer {
namespace {

using Style = Look::Style;

Look lookFor(const Layout& layout) {
  const Style flat = layout.colours ? Style::Colours : Style::Plane;
  const bool grey = layout.white > 0 || layout.strokes;
  return {.style = layout.strokes ? Style::Strokes : flat,
          .map = grey ? ColourMap::Grey : ColourMap::Viridis,
          .range = {0, layout.white}};
}

}  // namespace

std::vector<std::string> inspectable(const Session& session) {
  std::vector<std::string> names;
  if (session.findings()) names = session.analysis().textureNames();
  names.insert(names.begin(), "");
  return names;
}

void Inspector::cycle(const Session& session, int direction) {
  const std::vector<std::string> names = inspectable(session);
  const auto index = std::ranges::find(names, name) - names.begin();
  choose(names[(index + direction + std::ssize(names)) % std::ssize(names)]);
}

void Inspector::update(Session& session) {
  const std::optional<Layout> before = std::exchange(layout, std::nullopt);
  if (session.findings() && std::ranges::count(inspectable(session), name) == 0) choose({});
  if (!session.frame()) return;
  const Analysis& analysis = session.analysis();
  if (name.empty() || !session.findings()) {
    const bool result = session.findings() && !analysis.result().empty();
    layout = plainLayout(result ? analysis.texture(analysis.result()) : *session.frame());
    // As `shader run` saves it.
    layout->white = engine::traitsOf(layout->texture.format).component == engine::Component::Float ? 1 : 255;
    look = lookFor(*layout);
    look.smooth = true;
    settled = false;
    return;
  }
  layout = layoutOf(analysis.texture(name), name, session.choices());
  if (!std::exchange(settled, true) || !before || before->planes != layout->planes ||
      before->packing != layout->packing || before->strokes != layout->strokes) {
    look = lookFor(*layout);
    automaticRange = layout->white == 0;
  }
  if (automaticRange) look.range = session.painter().rangeOf(*layout, look);
}

}  // namespace fragsight::viewer
