#include "passes/hog/spec.hpp"

#include "passes/hog/scan_plan.hpp"

namespace fragsight {
namespace {

const HogModel& hogModelIn(const Settings& settings) {
  return std::any_cast<const HogSettings&>(settings).model.value();
}

std::vector<Option> hogOptions() {
  using Own = HogSettings;
  const auto aroundThreshold = [](const Settings& settings) {
    const double threshold = hogModelIn(settings).threshold;
    return Slider{{threshold - 2, threshold + 3}, threshold};
  };
  std::vector options{
      bound<Own>(&Own::threshold, {.name = "threshold",
                                   .flag = "--threshold",
                                   .help = "The lowest score to report; by default the model's",
                                   .noun = "the threshold",
                                   .range = {-1e30, 1e30},
                                   .live = true,
                                   .slider = aroundThreshold}),
      bound<Own>(&Own::padding,
                 {.name = "padding",
                  .help = "How far windows reach past the image; by default the object can touch every edge"}),
      bound<Own>(
          &Own::suppress,
          {.name = "suppress",
           .help = "Do non-maximum suppression; without it, every window at or above the threshold is reported"}),
      bound<Own>(&Own::overlap,
                 {.name = "overlap",
                  .flag = "--overlap",
                  .help = "The most that two boxes may share, as a part of the smaller; with a network, of their union",
                  .noun = "the overlap",
                  .range = {0, 1}}),
      bound<Own>(&Own::maxDetections, {.name = "max_detections",
                                       .flag = "--max",
                                       .help = "Report only this many of the best in each frame",
                                       .noun = "the most detections",
                                       .range = {1}})};
  addPyramidOptions<Own>(options, "object's height", [](const Own& own) {
    return std::pair<double, double>(defaultMinSize(*own.model), own.model->scaleStep);
  });
  return withEngineOptions<Own>(std::move(options));
}

Drawing drawDetections(const Result& result, cv::Size /*picture*/) {
  Drawing drawing;
  const auto& detections = result.items<Detection>();
  // The worst come first, so that the best lie on top.
  for (std::size_t i = detections.size(); i-- > 0;) addScoredBox(drawing, detections[i].box, detections[i].score);
  return drawing;
}

void layOutHog(const Settings& settings, std::string_view name, TextureLayout& layout) {
  if (layout.unpackPyramid(name)) return;
  const HogGeometry& geometry = hogModelIn(settings).geometry;
  const cv::Size size = layout.size;
  if (name == "gradients") {
    layout.unpack(Packing::HogGradients, {size.height * geometry.stride.width, size.width}, 2,
                  "Each pixel's gradient: its magnitude, as a part of the greatest possible, and its bin.");
  } else if (name == "features") {
    layout.unpack(Packing::HogFeatures, size, geometry.depth(), "Normalised cells. Strokes run along the edges.");
  } else if (name == "histograms") {
    layout.note = "Each cell's votes. Strokes run along the edges.";
  } else if (name == "scores") {
    layout.note = "The SVM's margin for each window, at its top-left corner.";
  }
  layout.hog = geometry;
  layout.strokes = name == "features" || name == "histograms";
}

}  // namespace

HogModel hogModelNamed(const std::string& name) {
  if (name == "default") return HogModel::people();
  return name == "paper" ? HogModel::paper() : HogModel::load(name);
}

const Spec& detectSpec() {
  static const Spec kSpec{
      .name = "detect",
      .help = "Find objects with a HOG model",
      .details = "Results come best first, and are the same on every run.",
      .type = "Detector",
      .method = "detect",
      .defaults = HogSettings(),
      .model = bound<HogSettings>(
          {"HogModel", "A file from `fragsight train detector` or from cv::HOGDescriptor::save"}, hogModelNamed),
      .options = hogOptions(),
      .schema = described<Detection>(
          {.type = "Detection", .help = "An object. The score is the SVM's margin.", .objects = "object"},
          {{boxField(), &Detection::box}, {scoreField(), &Detection::score}}),
      .draw = drawDetections,
      .layOut = layOutHog,
      .make = makeHogPipeline};
  return kSpec;
}

const Spec& peopleSpec() {
  static const Spec kSpec = [] {
    Spec spec = detectSpec();
    spec.name = "people";
    spec.help = "Find pedestrians";
    spec.base = spec.type;
    spec.type = "PeopleDetector";
    spec.model->help = "default, paper, or a model file";
    spec.model->standard = "people";
    spec.schema.objects = "person";
    return spec;
  }();
  return kSpec;
}

}  // namespace fragsight
