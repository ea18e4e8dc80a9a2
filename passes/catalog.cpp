#include "passes/catalog.hpp"

#include "engine/fail.hpp"
#include "passes/cnn/spec.hpp"
#include "passes/hog/spec.hpp"
#include "passes/limbs/spec.hpp"
#include "passes/nn/spec.hpp"
#include "passes/scenes/spec.hpp"
#include "passes/tracker/spec.hpp"
#include "passes/user/spec.hpp"

namespace fragsight {

std::span<const Spec* const> catalog() {
  static const std::array kSpecs{
      &peopleSpec(), &facesSpec(),  &limbsSpec(),  &trackSpec(),
      &scenesSpec(), &detectSpec(), &shaderSpec(), &networkSpec(),
  };
  return kSpecs;
}

const Spec& specNamed(std::string_view name) {
  const auto found = std::ranges::find(catalog(), name, &Spec::name);
  if (found == catalog().end()) fail(ErrorKind::Argument, "there is no pipeline '{}'", name);
  return **found;
}

}  // namespace fragsight
