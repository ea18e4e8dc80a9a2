#include "apps/training/examples.hpp"

#include <map>
#include <opencv2/imgproc.hpp>

#include "apps/evaluation/curve.hpp"
#include "apps/media/codecs.hpp"
#include "apps/media/sources.hpp"
#include "apps/training/read_ahead.hpp"
#include "engine/fail.hpp"

namespace fragsight::training {
namespace {

using labels::counted;
using labels::ImageLabels;
using labels::Label;
using labels::Role;

cv::Mat readPicture(const std::filesystem::path& path, cv::Size least = {}) {
  try {
    cv::Mat image = media::readImage(path);
    if (image.cols < least.width || image.rows < least.height) {
      fail(ErrorKind::File, "it is {}x{}, and a positive must cover the {}x{} window", image.cols, image.rows,
           least.width, least.height);
    }
    if (image.channels() == 1) cv::cvtColor(image, image, cv::COLOR_GRAY2BGR);
    return image;
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", path.string(), error.what());
  }
}

void reportUnusable(const Label& label, const std::string& image, const std::string& reason, const Report& report) {
  report(fmt::format("{}: cannot use this box in {}: {}", label.origin, image, reason));
}

/// `labelsOf` is null for background.
std::vector<Example> examplesOf(const Paths& paths, std::span<const ImageLabels* const> labelsOf, const Report& report,
                                const Checkpoint& checkpoint) {
  std::vector<Example> examples;
  const auto measure = [&](int index) -> std::pair<cv::Size, std::string> {
    try {
      return {readPicture(paths[index]).size(), {}};
    } catch (const Error& error) {
      return {{}, error.what()};
    }
  };
  readAhead(static_cast<int>(paths.size()), measure, [&](int index, const std::pair<cv::Size, std::string>& measured) {
    checkpoint();
    const auto& [size, error] = measured;
    const std::vector<Label> none;
    const ImageLabels* labels = labelsOf[index];
    if (!error.empty()) {
      return report(fmt::format("{}; it is left out, with {}", error,
                                counted(labels != nullptr ? labels->labels.size() : 0, "box")));
    }
    const std::filesystem::path& path = paths[index];
    Example& example = examples.emplace_back(Example{path, [path] { return readPicture(path); }, size});
    for (const Label& label : labels != nullptr ? labels::placeOn(*labels, size) : none) {
      if (label.problem.empty()) {
        example.labels.push_back(label);
      } else {
        reportUnusable(label, example.name, label.problem, report);
        example.complete = false;
      }
    }
  });
  return examples;
}

void reportMissing(std::span<const ImageLabels* const> missing, const Report& report) {
  constexpr std::size_t kMostNamed = 100;  // More means that the labels are those of a larger set.
  std::size_t count = 0;
  for (const ImageLabels* image : missing) {
    if (image->labels.empty() || ++count > kMostNamed) continue;
    report(fmt::format("{}: cannot use {}: there is no image '{}'", image->origin, counted(image->labels.size(), "box"),
                       image->name));
  }
  if (count > kMostNamed) report(fmt::format("{} more labelled images are missing", count - kMostNamed));
}

/// Why the box is of no use with any window, or nothing.
std::string flawIn(const Label& label, const Example& example) {
  constexpr double kLeastInside = 0.75;
  constexpr double kRepeat = 0.9;
  if (std::string flaw = labels::flawOf(label.box, example.size); !flaw.empty()) return flaw;
  const double inside = (label.box & cv::Rect2d({}, cv::Size2d(example.size))).area() / label.box.area();
  if (inside < kLeastInside) return fmt::format("{:.0f}% of it lies outside the image", 100 * (1 - inside));
  for (const Label* earlier = example.labels.data(); earlier != &label; ++earlier) {
    if (earlier->role == Role::Object && evaluation::intersectionOverUnion(earlier->box, label.box) > kRepeat)
      return "it repeats " + earlier->origin;
  }
  return {};
}

/// Why the box does not suit this window, or nothing.
std::string misfitOf(cv::Size2d box, const HogModel& design) {
  // Past 2.25 no box of the model's shape overlaps it by half.
  constexpr double kMostStretch = 2;
  const cv::Size2f object = design.object.size();
  const double stretch = box.aspectRatio() / object.aspectRatio();
  const std::string size = fmt::format("at {:.0f}x{:.0f} it is too", box.width, box.height);
  if (scaleOf(box, design) < 0.5)
    return fmt::format("{} small; the least is {:.0f}x{:.0f}", size, object.width / 2, object.height / 2);
  if (stretch <= kMostStretch && stretch >= 1 / kMostStretch) return {};
  return fmt::format("{} {}; the model's box is {:.2f} times as wide as it is tall", size,
                     stretch > 1 ? "wide" : "narrow", object.aspectRatio());
}

void setAside(std::span<Example> examples, const std::function<std::string(const Label&, const Example&)>& objection,
              const Report& report) {
  for (Example& example : examples) {
    for (Label& label : example.labels) {
      const std::string reason = label.role == Role::Object ? objection(label, example) : "";
      if (reason.empty()) continue;
      reportUnusable(label, example.name, reason, report);
      label.role = Role::Ignored;
    }
  }
  if (objectSizes(examples).empty()) fail(ErrorKind::File, "there is no box to learn from");
}

}  // namespace

Paths imagesIn(const std::string& folder) {
  Paths paths;
  for (const media::Source& source : media::findSources(folder)) {
    if (!source.problem.empty()) fail(ErrorKind::File, "{}: {}", source.path.string(), source.problem);
    if (source.kind == media::Source::Kind::Image) paths.push_back(source.path);
  }
  if (paths.empty()) fail(ErrorKind::File, "{} holds only video; training needs its frames as images", folder);
  return paths;
}

Pictures checkedPictures(const Paths& paths, cv::Size least) {
  const Pictures pictures{static_cast<int>(paths.size()),
                          [paths, least](int index) { return readPicture(paths[index], least); }};
  readAhead(pictures.count, std::cref(pictures.read), [](int /*index*/, const cv::Mat& /*picture*/) {});
  return pictures;
}

std::vector<Example> findExamples(const labels::Truth& truth, const Paths& images, labels::Unlisted unlisted,
                                  const Paths& backgrounds, const Report& report, const Checkpoint& checkpoint) {
  std::vector<labels::ImageFile> files;
  for (const std::filesystem::path& path : images) files.push_back({path});
  const labels::Pairing pairing = labels::pairImages(truth.images, files);
  for (const std::string& note : pairing.notes) report(note);
  std::map<std::filesystem::path, std::filesystem::path> further;
  for (const std::filesystem::path& path : backgrounds) further.emplace(std::filesystem::weakly_canonical(path), path);
  Paths used;
  std::vector<const ImageLabels*> labelsOf;
  std::vector<std::string> skipped;
  for (std::size_t i = 0; i < images.size(); ++i) {
    const bool background = !further.empty() && further.erase(std::filesystem::weakly_canonical(images[i])) > 0;
    if (pairing.labelsOf[i] == nullptr && !background && unlisted == labels::Unlisted::Skip) {
      skipped.push_back(images[i]);
    } else {
      used.push_back(images[i]);
      labelsOf.push_back(pairing.labelsOf[i]);
    }
  }
  if (!pairing.unpaired.empty() && std::ranges::count(labelsOf, nullptr) == std::ssize(labelsOf)) {
    fail(ErrorKind::File, "none of the images is labelled: the boxes are for such as {}, and the images are such as {}",
         pairing.unpaired.front()->name, images.front().string());
  }
  reportMissing(pairing.unpaired, report);
  if (!skipped.empty()) {
    report(fmt::format("no labels for {} ({}): left out; if they show no object, add --unlisted background",
                       counted(skipped.size(), "image"), labels::listSome(skipped)));
  }
  for (const auto& [real, path] : further) used.push_back(path);
  labelsOf.resize(used.size());
  return examplesOf(used, labelsOf, report, checkpoint);
}

HogModel fitDesign(std::span<Example> examples, const HogModel& preset, const WindowWishes& wishes,
                   const Report& report) {
  setAside(examples, flawIn, report);
  const HogModel first = untrained(designForBoxes(preset, objectSizes(examples), wishes));
  setAside(
      examples, [&](const Label& label, const Example& /*example*/) { return misfitOf(label.box.size(), first); },
      report);
  // Again, so that a stray click does not shrink the window. The shape stays the one that the boxes were judged by.
  std::vector<cv::Size2d> sizes = objectSizes(examples);
  for (cv::Size2d& size : sizes) size = cv::Size2d(first.object.size()) * scaleOf(size, first);
  return untrained(designForBoxes(preset, sizes, wishes));
}

std::vector<cv::Size2d> objectSizes(std::span<const Example> examples) {
  std::vector<cv::Size2d> sizes;
  for (const Example& example : examples) {
    for (const Label& label : example.labels) {
      if (label.role == Role::Object) sizes.push_back(label.box.size());
    }
  }
  return sizes;
}

}  // namespace fragsight::training
