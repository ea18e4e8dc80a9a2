#include "passes/pose/spec.hpp"

#include "engine/fail.hpp"
#include "passes/common/model_cache.hpp"
#include "passes/common/safetensors.hpp"
#include "passes/core/skeleton.hpp"
#include "passes/hog/spec.hpp"
#include "passes/nn/metadata.hpp"
#include "passes/objects/description.hpp"
#include "passes/objects/recognise.hpp"
#include "passes/pose/movenet.hpp"

namespace fragsight {
namespace {

Option detectorOption() {
  const auto get = [](const PoseSettings& own) {
    if (const auto* hog = std::get_if<HogModel>(&own.detector)) return Value(hog->toBytes());
    const auto* network = std::get_if<NetworkModel>(&own.detector);
    return network != nullptr ? Value(network->toBytes()) : Value();
  };
  const auto set = [](PoseSettings& own, const Value& value) {
    own.detector = {};
    if (isEmpty(value)) return;
    const auto& bytes = std::get<std::string>(value);
    own.detector =
        TensorFile::recognises(bytes) ? PeopleModel(HogModel::fromBytes(bytes)) : NetworkModel::fromBytes(bytes);
  };
  const auto parse = [](const Names& typed) {
    const std::string& name = typed.back();
    return Value(namesNetwork(name) ? NetworkModel::load(name).toBytes() : hogModelNamed(name).toBytes());
  };
  return bound<PoseSettings>(
      {.name = "detector",
       .flag = "--detector",
       .help = "The model that finds the people for MoveNet, of any kind that `people` takes; by default its HOG model",
       .syntax = "MODEL",
       .parse = parse,
       .optional = true},
      Option::Type::Model, get, set);
}

Slider poseThresholds(const Settings& settings) {
  const auto [spec, own] = peopleStageOf(std::any_cast<const PoseSettings&>(settings));
  return spec != nullptr ? spec->find("threshold")->slider(own) : Slider{{0, 1}};
}

std::vector<Option> poseOptions() {
  std::vector<Option> options = objectOptions<PoseSettings>(poseThresholds);
  // A HOG model's scores are margins, so the range is the detector's to check.
  options.front().range = {-1e30, 1e30};
  options.front().help = "The lowest score of a person to report; by default the detector's";
  options.insert(
      options.begin(),
      {detectorOption(), bound<PoseSettings>(&PoseSettings::wholePicture,
                                             {.name = "whole_picture",
                                              .flag = "--whole-picture",
                                              .help = "Take each picture for one person, with no detector"})});
  return withEngineOptions<PoseSettings>(std::move(options));
}

Numbers keypointsOf(const DetectedObject& person) {
  Numbers numbers;
  for (const auto& [place, score] : person.keypoints) numbers.insert(numbers.end(), {place.x, place.y, score});
  return numbers;
}

PeopleStage networkStage(ObjectSettings own) {
  own.design = recognise(own);
  return {&objectsSpec(), std::move(own)};
}

/// Hands the detector the options that were given and that it has, and refuses those that it lacks.
void handOver(const PoseSettings& settings, PeopleStage& stage, std::string_view reason) {
  const Settings given = settings;
  for (const Option& option : objectsSpec().options) {
    const Option& own = *poseSpec().find(option.name);
    const Option* theirs = stage.spec != nullptr ? stage.spec->find(option.name) : nullptr;
    const Value value = own.get(given);
    const bool forMoveNet = option.name == "precision" || option.name == "batch" || option.name == "executor";
    if (theirs != nullptr && !isEmpty(value)) theirs->set(stage.settings, value);
    if (theirs == nullptr && !forMoveNet && !option.flag.empty() && value != own.get(poseSpec().defaults))
      fail(ErrorKind::Argument, "{} is for a network that finds the people, and {}", option.flag, reason);
  }
}

}  // namespace

PeopleStage peopleStageOf(const PoseSettings& settings) {
  const bool hasDetector = settings.detector.index() > 0;
  ObjectSettings own = settings;
  if (!MoveNet::recognises(settings.model.value())) {
    const std::vector<int> stated = nn::numbersIn(*settings.model, "kpt_shape");
    if (stated.empty() || stated[0] != std::ssize(kKeypointNames)) {
      fail(ErrorKind::Model,
           "the model gives no 17 keypoints of a body; it takes MoveNet for one person, or an Ultralytics pose export "
           "with its metadata. A model that finds people goes after --detector");
    }
    if (hasDetector || settings.wholePicture)
      fail(ErrorKind::Argument, "this model finds the people itself; --detector and --whole-picture are for MoveNet");
    return networkStage(std::move(own));
  }
  if (hasDetector && settings.wholePicture) fail(ErrorKind::Argument, "give --detector or --whole-picture, not both");
  if (const auto* network = std::get_if<NetworkModel>(&settings.detector)) {
    own.model = *network;
    own.subject = ObjectSettings::Subject::People;
    return networkStage(std::move(own));
  }
  PeopleStage stage;
  if (!settings.wholePicture)
    stage = {&peopleSpec(), HogSettings{{}, hasDetector ? std::get<HogModel>(settings.detector) : HogModel::people()}};
  handOver(settings, stage, settings.wholePicture ? "--whole-picture uses none" : "--detector names none");
  return stage;
}

const Spec& poseSpec() {
  static const Spec kSpec{
      .name = "pose",
      .help = "Find people and the keypoints of their bodies",
      .details =
          "The model is MoveNet, which looks at each person that `detector` finds, or an Ultralytics pose export. The "
          "options from `threshold` to `input_size` are for whichever finds the people.",
      .type = "PoseEstimator",
      .method = "estimate",
      .takesBoxes = true,
      .defaults = PoseSettings(),
      .model =
          checkedBy(nn::networkModelSpec<PoseSettings>(
                        "MoveNet or an Ultralytics pose export, as an ONNX file or a name from `fragsight models`"),
                    [](Settings& settings) { peopleStageOf(std::any_cast<PoseSettings&>(settings)); }),
      .options = poseOptions(),
      .schema = objectSchema({.type = "Pose",
                              .help = "A person, with the box and score that the detector gave. `keypoints` (17x3) "
                                      "has an x, a y and a score from 0 to 1 for each, in COCO's order.",
                              .objects = "person"},
                             {{.name = "keypoints",
                               .type = Field::Type::Rows,
                               .role = Field::Role::Keypoints,
                               .decimals = 3,
                               .rowLength = 3},
                              keypointsOf}),
      .draw = drawObjects,
      .make = makePosePipeline};
  return kSpec;
}

}  // namespace fragsight
