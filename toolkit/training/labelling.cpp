#include <map>

#include "engine/fail.hpp"
#include "passes/common/text.hpp"
#include "toolkit/labels/pairing.hpp"
#include "toolkit/labels/reporting.hpp"
#include "toolkit/labels/splits.hpp"
#include "toolkit/training/examples.hpp"
#include "toolkit/training/read_ahead.hpp"

namespace fragsight::training {
namespace {

using labels::ImageLabels;

/// Keeps each background once, however many paths lead to it.
class Backgrounds {
 public:
  explicit Backgrounds(std::span<const LazyImage> images) {
    for (const LazyImage& image : images) {
      if (image.name().empty()) {
        unnamed_.push_back(&image);
      } else {
        byRealPath_.emplace(realPathOf(image), &image);
      }
    }
  }

  /// Gives whether the image was one of them.
  bool remove(const LazyImage& image) { return !byRealPath_.empty() && byRealPath_.erase(realPathOf(image)) > 0; }

  void appendTo(std::vector<const LazyImage*>& images) const {
    for (const auto& [path, image] : byRealPath_) images.push_back(image);
    images.insert(images.end(), unnamed_.begin(), unnamed_.end());
  }

 private:
  static std::filesystem::path realPathOf(const LazyImage& image) {
    return labels::withFileErrors([&] { return std::filesystem::weakly_canonical(image.name()); });
  }

  std::map<std::filesystem::path, const LazyImage*> byRealPath_;
  std::vector<const LazyImage*> unnamed_;
};

/// Reads each image for its size, which the boxes are placed by. `labelsOf` is null for background.
std::vector<LabelledImage> placeLabels(std::span<const LazyImage* const> images,
                                       std::span<const ImageLabels* const> labelsOf, const LabellingOptions& options) {
  std::vector<LabelledImage> labelled;
  const auto measure = [&](int index) -> std::pair<cv::Size, std::string> {
    try {
      return {images[index]->read().size(), {}};
    } catch (const Error& error) {
      return {{}, error.what()};
    }
  };
  readAhead(static_cast<int>(images.size()), measure, [&](int index, const std::pair<cv::Size, std::string>& measured) {
    options.checkpoint();
    const auto& [size, error] = measured;
    const ImageLabels* labels = labelsOf[index];
    if (!error.empty()) {
      return options.report(fmt::format("{}; it is left out, with {}", error,
                                        counted(labels != nullptr ? labels->labels.size() : 0, "box")));
    }
    LabelledImage& example = labelled.emplace_back(LabelledImage{.image = *images[index], .size = size});
    if (labels == nullptr) return;
    for (const labels::Label& label : labels::placeOn(*labels, size)) {
      if (label.problem.empty()) {
        example.boxes.push_back(label);
      } else {
        reportUnusable(label, example.image.name(), label.problem, options.report);
        example.complete = false;
      }
    }
  });
  return labelled;
}

void reportMissing(std::span<const ImageLabels* const> missing, const Reporter& report) {
  constexpr std::size_t kMaxNamed = 100;  // More means that the labels are those of a larger set.
  std::size_t count = 0;
  for (const ImageLabels* image : missing) {
    if (image->labels.empty() || ++count > kMaxNamed) continue;
    report(fmt::format("{}: cannot use {}: there is no image '{}'", image->origin, counted(image->labels.size(), "box"),
                       image->name));
  }
  if (count > kMaxNamed) report(fmt::format("{} more labelled images are missing", count - kMaxNamed));
}

std::vector<LabelledImage> pairAndPlace(const labels::Truth& truth, std::span<const LazyImage> images,
                                        const LabellingOptions& options) {
  if (images.empty()) fail(ErrorKind::Argument, "there are no images to label");
  std::vector<labels::ImageFile> files;
  for (const LazyImage& image : images) {
    if (image.name().empty()) fail(ErrorKind::Argument, "image {} needs a name, to find its labels by", files.size());
    files.push_back({image.name()});
  }
  labels::Pairing pairing = labels::pairImages(truth.images, files);
  const std::vector<bool> heldOut = labels::holdOutSplits(truth, pairing);
  for (const std::string& note : pairing.notes) options.report(note);
  Backgrounds backgrounds(options.backgrounds);
  std::vector<const LazyImage*> used;
  std::vector<const ImageLabels*> labelsOf;
  std::vector<std::string> skipped;
  for (std::size_t i = 0; i < images.size(); ++i) {
    const bool background = backgrounds.remove(images[i]);
    if (heldOut[i]) continue;
    if (pairing.labelsOf[i] == nullptr && !background && options.unlisted == UnlistedImages::Skip) {
      skipped.push_back(images[i].name());
    } else {
      used.push_back(&images[i]);
      labelsOf.push_back(pairing.labelsOf[i]);
    }
  }
  if (!pairing.unpaired.empty() && std::ranges::count(labelsOf, nullptr) == std::ssize(labelsOf)) {
    fail(ErrorKind::File, "none of the images is labelled: the boxes are for such as {}, and the images are such as {}",
         pairing.unpaired.front()->name, images.front().name());
  }
  reportMissing(pairing.unpaired, options.report);
  if (!skipped.empty()) {
    options.report(fmt::format("no labels for {} ({}): left out; if they show no object, add --unlisted background",
                               counted(skipped.size(), "image"), labels::listSome(skipped)));
  }
  backgrounds.appendTo(used);
  labelsOf.resize(used.size());
  return placeLabels(used, labelsOf, options);
}

}  // namespace
}  // namespace fragsight::training

namespace fragsight {

std::vector<LabelledImage> labelImages(const GroundTruth& truth, std::span<const LazyImage> images,
                                       const LabellingOptions& options) {
  return training::pairAndPlace(parsedLabelsOf(truth), images, labels::withCallbacks(options));
}

}  // namespace fragsight
