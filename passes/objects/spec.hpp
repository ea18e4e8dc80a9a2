#pragma once

#include <fragsight/object_detector.hpp>

#include "passes/core/pipeline.hpp"

// This folder finds objects and faces with networks that others have trained. `recognise` tells how a file is used,
// `viewsOf` cuts a frame into the network's inputs, a decoder lists on the GPU the rows above the threshold, and
// `mergeViews` does non-maximum suppression. docs/objects.md describes the layouts.
namespace fragsight {

struct DetectorDesign;

struct ObjectSettings : ObjectOptions {
  /// It says which classes are reported if the options name none.
  enum class Subject { Anything, People, Faces };

  std::optional<NetworkModel> model{};
  Subject subject = Subject::Anything;
  std::shared_ptr<const DetectorDesign> design{};  ///< It is worked out when the model is loaded.
};

const Spec& objectsSpec();
const Spec& networkPeopleSpec();
const Spec& networkFacesSpec();

std::unique_ptr<Pipeline> makeObjectPipeline(const Spec& spec, const Context& context, Settings settings);

}  // namespace fragsight
