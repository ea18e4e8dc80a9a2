#pragma once

#include "passes/nn/batcher.hpp"
#include "passes/nn/options.hpp"
#include "passes/objects/spec.hpp"

// The parts of the spec that the pose pipeline shares.
namespace fragsight {

/// Takes lists with commas between the names.
Value parseClasses(const Names& typed);
/// The same, or a text file with a name on each line, or a data.yaml.
Value parseNames(const Names& typed);

template <typename Own>
std::vector<Option> objectOptions(const std::function<Slider(const Settings&)>& thresholdSlider) {
  return {
      bound<Own>(&Own::threshold, {.name = "threshold",
                                   .flag = "--threshold",
                                   .help = "The lowest score to report, from 0 to 1; by default the model's",
                                   .noun = "the threshold",
                                   .range = {0, 1},
                                   .live = true,
                                   .slider = thresholdSlider}),
      bound<Own>(&Own::overlap, {.name = "overlap",
                                 .flag = "--overlap",
                                 .help = "The most intersection over union of two boxes of one class",
                                 .noun = "the overlap",
                                 .range = {0, 1}}),
      bound<Own>(&Own::maxDetections, {.name = "max_detections",
                                       .flag = "--max",
                                       .help = "Report only this many of the best in each frame",
                                       .noun = "the most detections",
                                       .range = {1}}),
      bound<Own>(&Own::classes, {.name = "classes",
                                 .flag = "--classes",
                                 .help = "Report only these classes, by name or number",
                                 .syntax = "A,B",
                                 .parse = parseClasses}),
      bound<Own>(&Own::minSize, {.name = "min_size",
                                 .flag = "--min-size",
                                 .help = "The smallest box's height in pixels",
                                 .noun = "the smallest size",
                                 .range = {1, 1e6}}),
      bound<Own>(&Own::maxSize, {.name = "max_size",
                                 .flag = "--max-size",
                                 .help = "The largest box's height in pixels",
                                 .noun = "the largest size",
                                 .range = {1, 1e9}}),
      bound<Own>(&Own::tile, {.name = "tile",
                              .flag = "--tile",
                              .help = "Also search overlapping squares of this many pixels, to find small objects",
                              .noun = "a tile's side",
                              .range = {32, 1e6}}),
      bound<Own>(&Own::layout, {.name = "layout",
                                .flag = "--layout",
                                .help = "How the output holds its boxes, if the file does not show it",
                                .choices = {"auto", "yolox", "yolox-decoded", "yolov5", "yolov8", "yunet"}}),
      bound<Own>(&Own::names, {.name = "names",
                               .flag = "--names",
                               .help = "The names of all the model's classes, if the file lacks them",
                               .syntax = "A,B|FILE",
                               .parse = parseNames}),
      bound<Own>(&Own::pixels, nn::pixelsOption()),
      bound<Own>(&Own::order, nn::orderOption()),
      bound<Own>(&Own::inputSize, nn::inputSizeOption("Pictures are fitted into this; by default the model's size")),
      bound<Own>(&Own::precision, nn::precisionOption()),
      bound<Own>(&Own::batch,
                 {.name = "batch",
                  .flag = "--batch",
                  .help = "The most frames, tiles or crops that run together; by default what suits the device",
                  .noun = "the batch",
                  .range = {1, nn::Batcher::kMaxCrops}})};
}

/// The fields that every detection from a network has, and then `points`.
Schema objectSchema(Schema schema, const Member<DetectedObject>& points);

/// Boxes with their classes and scores, landmarks as dots, and bodies as skeletons.
Drawing drawObjects(const Result& result, cv::Size picture);

/// CSV's columns for a field of points, whose rows have these coordinates.
std::vector<Column> pointColumns(const std::string& field, std::span<const std::string_view> points,
                                 const Names& coordinates);

}  // namespace fragsight
