#include "passes/objects/recognise.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "passes/nn/inference.hpp"
#include "passes/nn/metadata.hpp"
#include "passes/nn/onnx/model.hpp"
#include "passes/objects/classes.hpp"

namespace fragsight {
namespace {

using enum BoxLayout;

constexpr int kMaxClasses = 10'000;

Names yuNetOutputs() {
  Names names;
  for (const int stride : DetectorDesign::kYuNetStrides) {
    for (const char* part : {"cls", "obj", "bbox", "kps"}) names.push_back(fmt::format("{}_{}", part, stride));
  }
  return names;
}

bool hasOutputs(const NetworkModel& model, const Names& names) {
  return std::ranges::all_of(
      names, [&](const std::string& name) { return std::ranges::count(model.outputs(), name, &TensorInfo::name) > 0; });
}

DetectorDesign yuNetDesign(const ObjectSettings& settings) {
  const NetworkModel& model = settings.model.value();
  if (!hasOutputs(model, yuNetOutputs()))
    fail(ErrorKind::Model, "the model lacks the outputs of YuNet since 2023: {}", fmt::join(yuNetOutputs(), ", "));
  DetectorDesign design{.model = model.withOutputs(yuNetOutputs()),
                        .layout = YuNet,
                        .pixels = PixelRange::Bytes,
                        .order = ColourOrder::Bgr,
                        .threshold = 0.6F,
                        .overlap = 0.3F,
                        .size = settings.inputSize,
                        .sizeStep = DetectorDesign::kYuNetStrides.back(),
                        .fill = 0,
                        .names = settings.names.empty() ? Names{"face"} : settings.names,
                        .keypoints = 5,
                        .keypointNumbers = 2};
  if (design.names.size() > 1)
    fail(ErrorKind::Argument, "YuNet has one class, and --names has {}", design.names.size());
  const cv::Size probe(96, 64);
  const std::vector<nn::Shape> shapes = nn::outputShapesFor(design.model, probe);
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const int stride = DetectorDesign::kYuNetStrides[i / 4];
    if (shapes[i] != nn::Shape{1, (probe / stride).area(), std::array{1, 1, 4, 10}[i % 4]})
      fail(ErrorKind::Model, "the output {} has another shape than YuNet's", design.model.outputs()[i].name);
  }
  return design;
}

/// Whether there is a row for each cell at the strides 8, 16 and 32, and perhaps 64.
bool hasRowForEachCell(int rows, cv::Size size) {
  for (int stride = 8; stride <= 64; stride *= 2) {
    rows -= divideUp(size.width, stride) * divideUp(size.height, stride);
    if (rows == 0 && stride >= 32) return true;
  }
  return false;
}

/// The operators that give the output's values, which those after them only move.
std::set<std::string> lastOperators(const NetworkModel& model) {
  const std::set<std::string> kMoving{"Cast",  "Concat", "Flatten", "Identity",  "Reshape",
                                      "Slice", "Split",  "Squeeze", "Transpose", "Unsqueeze"};
  std::set<std::string> operators;
  std::set<std::string> tensors{model.outputs().front().name};
  for (const auto& step : std::views::reverse(contentsOf(model).steps)) {
    const auto& [op, inputs, outputs, attributes] = *step;
    if (std::ranges::none_of(outputs, [&](const std::string& name) { return tensors.contains(name); })) continue;
    if (!kMoving.contains(op)) {
      operators.insert(op);
    } else if (!inputs.empty()) {
      tensors.insert(inputs.begin(), op == "Concat" ? inputs.end() : inputs.begin() + 1);
    }
  }
  return operators;
}

/// It is `Auto` if the file does not show it.
BoxLayout layoutOf(const NetworkModel& model, const nn::Shape& shape, cv::Size size) {
  // Only Ultralytics' exporters note both. That of the YOLOv5 repository notes nothing else.
  if (model.metadata().contains("names") && model.metadata().contains("stride"))
    return model.metadata().contains("task") || model.metadata().contains("author") ? Yolov8 : Yolov5;
  if (shape[2] < 6 || !hasRowForEachCell(shape[1], size)) return Auto;
  const std::set<std::string> last = lastOperators(model);
  if (!last.contains("Sigmoid")) return Auto;
  if (last == std::set<std::string>{"Conv", "Sigmoid"}) return Yolox;
  // Others that decode in the graph, such as YOLOv6, need no Exp, and take other pixels.
  return model.operators().contains("Exp") ? YoloxDecoded : Auto;
}

void refuseOtherTasks(const NetworkModel& model) {
  const std::string task = nn::propertyOf(model, "task");
  if (!task.empty() && task != "detect" && task != "pose" && task != "segment")
    fail(ErrorKind::Model, "the model was trained for the task '{}', and gives no upright boxes", task);
  const auto operators = model.operators();
  if (nn::propertyOf(model, "end2end") == "True" || operators.contains("TopK") ||
      operators.contains("NonMaxSuppression")) {
    fail(ErrorKind::Model,
         "the model picks its best boxes itself, which fragsight does for it; export it again without that, in "
         "Ultralytics with nms=False end2end=False");
  }
}

/// Finds the names, and checks that they account for a row of that length.
void nameClasses(DetectorDesign& design, const ObjectSettings& settings, int fields) {
  const NetworkModel& model = settings.model.value();
  const std::string stated = nn::propertyOf(model, "names");
  design.names = settings.names;
  if (design.names.empty() && !stated.empty()) design.names = nn::namesInYaml(stated, "the model's property 'names'");
  if (const std::vector<int> shape = nn::numbersIn(model, "kpt_shape"); shape.size() == 2) {
    requireRange("the number of keypoints", shape[0], 1, 1000);
    requireRange("a keypoint's numbers", shape[1], 2, 3);
    design.keypoints = shape[0];
    design.keypointNumbers = shape[1];
  }
  // A segmenter's second output holds the masks that each row has weights for.
  const auto& masks = model.outputs().back().shape;
  const int maskWeights = model.outputs().size() == 2 && masks && masks->size() == 4 ? std::max(masks->at(1), 0) : 0;
  const int classes =
      fields - (design.layout == Yolov8 ? 4 : 5) - (design.keypoints * design.keypointNumbers) - maskWeights;
  if (classes < 1 || classes > kMaxClasses)
    fail(ErrorKind::Model, "in this layout the output would have {} classes; give another --layout", classes);
  if (design.names.empty() && classes == std::ssize(cocoNames())) {
    design.names = cocoNames();
    design.notes.emplace_back(
        "the model does not name its 80 classes, so they are taken to be COCO's; --names says otherwise");
  }
  if (design.names.empty())
    fail(ErrorKind::Model, "the model does not name its {} class(es); give --names A,B or --names FILE", classes);
  if (std::ssize(design.names) != classes) {
    fail(ErrorKind::Model, "the output has {} class(es), and there are {} names; check --names and --layout", classes,
         design.names.size());
  }
}

DetectorDesign yoloDesign(const ObjectSettings& settings) {
  const NetworkModel& whole = settings.model.value();
  refuseOtherTasks(whole);
  DetectorDesign design{whole.withOutputs({whole.outputs().at(0).name}), settings.layout};
  const nn::PictureInput input(design.model);
  design.size = settings.inputSize ? settings.inputSize : nn::statedSizeOf(whole);
  if (!design.size)
    fail(ErrorKind::Model, "the model takes any size, and does not say which it was trained on; give --input-size 640");
  const nn::Shape shape = nn::outputShapesFor(design.model, *design.size).front();
  if (shape.size() != 3 || shape[0] != 1) {
    fail(ErrorKind::Model,
         "the model's output is {}, and no --layout has boxes so; it takes YOLOX, Ultralytics' YOLOv5, v8 or 11, or "
         "YuNet. MoveNet is for `pose`, a classifier for `train scenes --features`, and `network` runs any other",
         nn::textOf(shape));
  }
  const BoxLayout shown = layoutOf(whole, shape, *design.size);
  if (design.layout == Auto) design.layout = shown;
  if (shown != Auto && shown != design.layout)
    design.notes.emplace_back(
        "the file shows another layout than --layout says; if the boxes are wrong, leave that out");
  if (design.layout == Auto) {
    fail(
        ErrorKind::Model,
        "the file does not show how its output of {} holds boxes; give --layout yolox, yolox-decoded, yolov5 or yolov8",
        nn::textOf(shape));
  }
  if (design.layout == Yolox && !hasRowForEachCell(shape[1], *design.size))
    fail(ErrorKind::Model, "the output of {} has no row for each cell; give another --layout", nn::textOf(shape));
  // Most other sizes fail in the graph, but one with as many cells would pass, and get the places of the exported ones.
  if (design.layout != Yolox && input.size && input.size != design.size && input.size->area() == design.size->area()) {
    fail(ErrorKind::Argument,
         "the model decodes boxes for a width of {} and a height of {}; leave out --input-size, or export it again",
         input.size->width, input.size->height);
  }
  if (design.layout == Yolox || design.layout == YoloxDecoded) {
    design.pixels = PixelRange::Bytes;
    design.order = ColourOrder::Bgr;
  } else {
    design.centred = true;
    const std::vector<int> strides = nn::numbersIn(whole, "stride");
    if (!input.size) design.sizeStep = strides.empty() ? 32 : std::clamp(strides.back(), 32, 256);
  }
  if (design.layout == Yolov8) design.overlap = 0.7F;
  nameClasses(design, settings, shape[design.layout == Yolov8 ? 1 : 2]);
  return design;
}

}  // namespace

std::shared_ptr<const DetectorDesign> recognise(const ObjectSettings& settings) {
  const bool yuNet = settings.layout == Auto ? hasOutputs(*settings.model, yuNetOutputs()) : settings.layout == YuNet;
  DetectorDesign design = yuNet ? yuNetDesign(settings) : yoloDesign(settings);
  design.pixels = settings.pixels.value_or(design.pixels);
  design.order = settings.order.value_or(design.order);
  for (std::string& name : design.names) name = asText(name);
  design.reported = reportedClasses(design.names, settings);
  return std::make_shared<const DetectorDesign>(std::move(design));
}

}  // namespace fragsight
