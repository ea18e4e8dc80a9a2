#include "passes/objects/spec.hpp"

#include "passes/core/skeleton.hpp"
#include "passes/objects/description.hpp"
#include "passes/objects/recognise.hpp"

namespace fragsight {
namespace {

std::optional<Numbers> landmarksOf(const DetectedObject& object) {
  if (object.keypoints.size() != kLandmarkNames.size()) return std::nullopt;
  Numbers numbers;
  for (const Keypoint& landmark : object.keypoints)
    numbers.insert(numbers.end(), {landmark.position.x, landmark.position.y});
  return numbers;
}

Slider objectThresholds(const Settings& settings) {
  return {{0.01, 1}, std::any_cast<const ObjectSettings&>(settings).design->threshold};
}

/// The spec of a command that is after one kind of thing. In Python, `ObjectDetector` does that with `classes`.
Spec narrowed(const std::string& command, ObjectSettings::Subject subject, std::string help) {
  Spec spec = objectsSpec();
  spec.name = command + "-network";
  spec.variantOf = command;
  spec.help = std::move(help);
  spec.type.clear();
  std::any_cast<ObjectSettings&>(spec.defaults).subject = subject;
  return spec;
}

}  // namespace

const Spec& objectsSpec() {
  static const Spec kSpec{
      .name = "detect-network",
      .variantOf = "detect",
      .help = "Find objects with a network",
      .details = "The model is YOLOX, one of Ultralytics' exports, or YuNet. Results come best first.",
      .type = "ObjectDetector",
      .method = "detect",
      .defaults = ObjectSettings(),
      .model = checkedBy(nn::networkModelSpec<ObjectSettings>("an ONNX file, or a name from `fragsight models`"),
                         [](Settings& settings) {
                           auto& own = std::any_cast<ObjectSettings&>(settings);
                           own.design = recognise(own);
                         }),
      .options = withEngineOptions<ObjectSettings>(objectOptions<ObjectSettings>(objectThresholds)),
      .schema = objectSchema({.type = "DetectedObject",
                              .help = "An object of one of the model's classes, with a score from 0 to 1. A face's "
                                      "`landmarks` (5x2) are its right eye, left eye and nose, and the right and left "
                                      "corners of its mouth.",
                              .objects = "object"},
                             {{.name = "landmarks",
                               .type = Field::Type::Rows,
                               .role = Field::Role::Landmarks,
                               .decimals = 2,
                               .optional = true,
                               .rowLength = 2},
                              landmarksOf}),
      .draw = drawObjects,
      .make = makeObjectPipeline};
  return kSpec;
}

const Spec& networkPeopleSpec() {
  static const Spec kSpec = narrowed("people", ObjectSettings::Subject::People, "Find people with a network");
  return kSpec;
}

const Spec& networkFacesSpec() {
  static const Spec kSpec =
      narrowed("faces", ObjectSettings::Subject::Faces, "Find faces and their landmarks with a network");
  return kSpec;
}

}  // namespace fragsight
