#include "toolkit/training/detector_setup.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/fail.hpp"
#include "passes/hog/opencv_model.hpp"
#include "toolkit/training/window_choice.hpp"

namespace fragsight::training {
namespace {

HogModel designOf(const HogGeometry& geometry, float threshold, double scaleStep) {
  return {.geometry = geometry,
          .weights = {},
          .object = personInWindow(geometry.window),
          .threshold = threshold,
          .scaleStep = scaleStep};
}

HogModel defaultDesign() {
  return designOf({.bins = 18,
                   .signedBins = true,
                   .norm = HogNorm::PerCell,
                   .epsilon = 10,
                   .border = Border::Replicate,
                   .antialias = true},
                  0.2F, 1.07);
}

HogModel paperDesign() {
  return designOf({.bins = 8,
                   .norm = HogNorm::L2,
                   .epsilon = 32,
                   .gamma = false,
                   .colour = false,
                   .border = Border::Replicate,
                   .antialias = true},
                  0.2F, 1.05);
}

}  // namespace

void checkOptions(const DetectorTrainingOptions& options) {
  requireRange("--rounds", options.rounds, 0, 20);
  requireRange("--jitters", options.jitters.value_or(kDefaultJitters), 0, 100);
  requireRange("--cost", options.cost, 1e-6, 1e3);
  // The parsers hold the rules, so that a size is judged alike from C++ and from a flag.
  if (options.window) parseWindow(fmt::format("{}x{}", options.window->width, options.window->height));
  if (options.object) parseObject(fmt::format("{}x{}", options.object->width, options.object->height));
}

SvmCosts svmCostsOf(const DetectorTrainingOptions& options) {
  return {.positive = 6 * options.cost / (2 + *options.jitters), .negative = options.cost};
}

HogModel presetDesign(TrainingPreset preset) {
  return preset == TrainingPreset::Paper ? paperDesign() : defaultDesign();
}

HogModel untrained(HogModel design) {
  design.geometry.check();
  design.weights.assign(static_cast<std::size_t>(design.geometry.grid().area()) * design.geometry.depth(), 0);
  design.check();
  return design;
}

cv::Mat readBgr(const LazyImage& image) {
  cv::Mat pixels = image.read();
  if (pixels.channels() == 3) return pixels;
  cv::Mat bgr;
  cv::cvtColor(pixels, bgr, pixels.channels() == 1 ? cv::COLOR_GRAY2BGR : cv::COLOR_BGRA2BGR);
  return bgr;
}

LazyImage withName(const LazyImage& image, std::string_view kind, std::size_t index) {
  if (!image.name().empty()) return image;
  return {fmt::format("{} {}", kind, index), [image] { return image.read(); }};
}

}  // namespace fragsight::training
