#include "passes/catalog.hpp"

#include "engine/fail.hpp"
#include "passes/cnn/spec.hpp"
#include "passes/hog/spec.hpp"
#include "passes/limbs/spec.hpp"
#include "passes/nn/spec.hpp"
#include "passes/objects/spec.hpp"
#include "passes/pose/spec.hpp"
#include "passes/scenes/spec.hpp"
#include "passes/tracker/spec.hpp"
#include "passes/user/spec.hpp"

namespace fragsight {

std::span<const Spec* const> catalog() {
  static const std::array kSpecs{
      &peopleSpec(), &facesSpec(),   &limbsSpec(),         &trackSpec(),   &scenesSpec(), &detectSpec(),
      &shaderSpec(), &networkSpec(), &networkPeopleSpec(), &objectsSpec(), &poseSpec(),   &networkFacesSpec(),
  };
  return kSpecs;
}

std::vector<const Spec*> commands() {
  std::vector<const Spec*> specs;
  std::ranges::copy_if(catalog(), std::back_inserter(specs), [](const Spec* spec) { return spec->variantOf.empty(); });
  return specs;
}

const Spec* variantOf(const Spec& command) {
  const auto found = std::ranges::find(catalog(), command.name, &Spec::variantOf);
  return found == catalog().end() ? nullptr : *found;
}

const Spec& specNamed(std::string_view name) {
  const auto found = std::ranges::find(catalog(), name, &Spec::name);
  if (found == catalog().end()) fail(ErrorKind::Argument, "there is no pipeline '{}'", name);
  return **found;
}

}  // namespace fragsight
