#pragma once

#include <pugixml.hpp>

#include "toolkit/labels/truth.hpp"

namespace fragsight::labels {

/// From a `<box>`, `<polygon>`, `<ellipse>`, `<mask>` or the like, in an `<image>` or a `<track>`.
Label readCvatShape(const pugi::xml_node& shape, std::string origin);

}  // namespace fragsight::labels
