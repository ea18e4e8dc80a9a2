#include "toolkit/training/examples.hpp"

#include <cmath>

#include "engine/fail.hpp"
#include "toolkit/evaluation/matching.hpp"
#include "toolkit/labels/truth.hpp"
#include "toolkit/training/detector_setup.hpp"
#include "toolkit/training/read_ahead.hpp"
#include "toolkit/training/window_choice.hpp"

namespace fragsight::training {
namespace {

/// Why the box is of no use with any window, or nothing.
std::string flawIn(const LabelledBox& label, const LabelledImage& example) {
  constexpr double kMinInside = 0.75;
  constexpr double kRepeat = 0.9;
  if (!std::isfinite(label.box.x + label.box.y + label.box.area())) return "it is not four finite numbers";
  if (std::string flaw = labels::flawOf(label.box, example.size); !flaw.empty()) return flaw;
  const double inside = (label.box & cv::Rect2d({}, cv::Size2d(example.size))).area() / label.box.area();
  if (inside < kMinInside) return fmt::format("{:.0f}% of it lies outside the image", 100 * (1 - inside));
  for (const LabelledBox* earlier = example.boxes.data(); earlier != &label; ++earlier) {
    if (earlier->role == BoxRole::Object && evaluation::intersectionOverUnion(earlier->box, label.box) > kRepeat)
      return "it repeats " + earlier->origin;
  }
  return {};
}

/// Why the box does not suit this window, or nothing.
std::string misfitOf(cv::Size2d box, const HogModel& design) {
  // Past 2.25 no box of the model's shape overlaps it by half.
  constexpr double kMaxStretch = 2;
  const cv::Size2f object = design.object.size();
  const double stretch = box.aspectRatio() / object.aspectRatio();
  const std::string size = fmt::format("at {:.0f}x{:.0f} it is too", box.width, box.height);
  if (scaleOf(box, design) < 0.5)
    return fmt::format("{} small; the least is {:.0f}x{:.0f}", size, object.width / 2, object.height / 2);
  if (stretch <= kMaxStretch && stretch >= 1 / kMaxStretch) return {};
  return fmt::format("{} {}; the model's box is {:.2f} times as wide as it is tall", size,
                     stretch > 1 ? "wide" : "narrow", object.aspectRatio());
}

void setAside(std::span<LabelledImage> examples,
              const std::function<std::string(const LabelledBox&, const LabelledImage&)>& objection,
              const Reporter& report) {
  for (LabelledImage& example : examples) {
    for (LabelledBox& label : example.boxes) {
      const std::string reason = label.role == BoxRole::Object ? objection(label, example) : "";
      if (reason.empty()) continue;
      reportUnusable(label, example.image.name(), reason, report);
      label.role = BoxRole::Ignored;
    }
  }
  if (objectSizes(examples).empty()) fail(ErrorKind::File, "there is no box to learn from");
}

}  // namespace

std::vector<LabelledImage> examplesOf(std::span<const LabelledImage> images, const Checkpoint& checkpoint) {
  std::vector<LabelledImage> examples(images.begin(), images.end());
  for (std::size_t index = 0; LabelledImage & example : examples) {
    example.image = withName(example.image, "image", index++);
    for (std::size_t box = 0; box < example.boxes.size(); ++box) {
      if (example.boxes[box].origin.empty()) example.boxes[box].origin = fmt::format("box {}", box);
    }
  }
  const auto measure = [&](int index) {
    const LabelledImage& example = examples[index];
    return example.size.empty() ? example.image.read().size() : example.size;
  };
  readAhead(static_cast<int>(examples.size()), measure, [&](int index, cv::Size size) {
    checkpoint();
    examples[index].size = size;
  });
  return examples;
}

cv::Mat readExample(const LabelledImage& example) {
  cv::Mat image = readBgr(example.image);
  if (image.size() != example.size) {
    fail(ErrorKind::Argument, "{} is {}x{}, but its boxes were placed on {}x{}", example.image.name(), image.cols,
         image.rows, example.size.width, example.size.height);
  }
  return image;
}

void reportUnusable(const LabelledBox& label, const std::string& image, const std::string& reason,
                    const Reporter& report) {
  report(fmt::format("{}: cannot use this box in {}: {}", label.origin, image, reason));
}

HogModel fitDesign(std::span<LabelledImage> examples, const DetectorTrainingOptions& options) {
  const HogModel preset = presetDesign(options.preset);
  const WindowOptions fixed{options.window, options.object};
  setAside(examples, flawIn, options.report);
  const HogModel first = untrained(designForBoxes(preset, objectSizes(examples), fixed));
  setAside(
      examples,
      [&](const LabelledBox& label, const LabelledImage& /*example*/) { return misfitOf(label.box.size(), first); },
      options.report);
  // Again, so that a stray click does not shrink the window. The shape stays the one that the boxes were judged by.
  std::vector<cv::Size2d> sizes = objectSizes(examples);
  for (cv::Size2d& size : sizes) size = cv::Size2d(first.object.size()) * scaleOf(size, first);
  return untrained(designForBoxes(preset, sizes, fixed));
}

std::vector<cv::Size2d> objectSizes(std::span<const LabelledImage> examples) {
  std::vector<cv::Size2d> sizes;
  for (const LabelledImage& example : examples) {
    for (const LabelledBox& label : example.boxes) {
      if (label.role == BoxRole::Object) sizes.push_back(label.box.size());
    }
  }
  return sizes;
}

}  // namespace fragsight::training
