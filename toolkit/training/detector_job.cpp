#include "toolkit/training/detector_job.hpp"

#include "toolkit/labels/truth.hpp"
#include "toolkit/training/detector_setup.hpp"
#include "toolkit/training/window_choice.hpp"

namespace fragsight::training {
namespace {

void admitInputs(const DetectorJob& job, std::vector<std::filesystem::path> files,
                 std::initializer_list<std::span<const LazyImage>> lists) {
  for (const std::span<const LazyImage> images : lists) {
    for (const LazyImage& image : images) files.emplace_back(image.name());
  }
  job.admit(files);
}

HogModel runOnCrops(const DetectorJob& job, const DetectorTrainingOptions& options) {
  const std::vector<LazyImage> positives = findImages(job.positives, options.report);
  const std::vector<LazyImage> negatives = findImages(job.negatives, options.report);
  admitInputs(job, {}, {positives, negatives});
  return trainDetectorOnCrops(Context::headless(job.device), positives, negatives, options);
}

HogModel runOnBoxes(const DetectorJob& job, DetectorTrainingOptions options) {
  const GroundTruth truth = GroundTruth::load(job.boxes, {job.classes, job.allClasses, options.report});
  // A bare number would mean nothing beside another data set's classes.
  if (const auto classes = truth.classes();
      classes.size() == 1 && classes[0].find_first_not_of("0123456789") != std::string::npos)
    options.className = classes[0];
  const std::vector<LazyImage> images = findImages(job.images, options.report);
  LabellingOptions labelling{.unlisted = job.unlisted, .report = options.report, .checkpoint = options.checkpoint};
  if (!job.negatives.empty()) labelling.backgrounds = findImages(job.negatives, options.report);
  admitInputs(job, parsedLabelsOf(truth).files, {images, labelling.backgrounds});
  const Context context = Context::headless(job.device);
  return trainDetector(context, labelImages(truth, images, labelling), options).model;
}

}  // namespace

HogModel runJob(const DetectorJob& job) {
  DetectorTrainingOptions options = job.options;
  checkOptions(options);  // A mistyped flag should not wait for a large data set to be read.
  if (job.window) options.window = parseWindow(*job.window);
  if (job.object) options.object = parseObject(*job.object);
  return job.images.empty() ? runOnCrops(job, options) : runOnBoxes(job, options);
}

}  // namespace fragsight::training
