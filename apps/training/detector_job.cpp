#include "apps/training/detector_job.hpp"

#include "apps/training/box_trainer.hpp"
#include "engine/fail.hpp"

namespace fragsight::training {
namespace {

HogModel learnFromCrops(const DetectorJob& job, const HogModel& preset, const WindowWishes& wishes) {
  const Paths crops = imagesIn(job.positives);
  const Paths backgrounds = imagesIn(job.negatives);
  job.admit({crops, backgrounds});
  const HogModel design = designForCrops(preset, wishes);
  const DetectorTrainer trainer(Context::headless(job.device), design, job.trainer);
  const Pictures positives = checkedPictures(crops, design.geometry.window);
  const Pictures negatives = checkedPictures(backgrounds, {});
  job.trainer.report(fmt::format("training on {} crops and {} background images", positives.count, negatives.count));
  return trainer.train(positives, negatives);
}

HogModel learnFromBoxes(DetectorJob& job, const HogModel& preset, const WindowWishes& wishes) {
  const Report& report = job.trainer.report;
  labels::Truth truth = labels::readTruth(job.boxes);
  for (const std::string& note : truth.notes) report(note);
  if (const std::string dropped = labels::keepClasses(truth, job.classes); !dropped.empty()) report(dropped);
  const Paths images = imagesIn(job.images);
  const Paths backgrounds = job.negatives.empty() ? Paths() : imagesIn(job.negatives);
  job.admit({truth.files, images, backgrounds});
  const Context context = Context::headless(job.device);
  std::vector<Example> examples =
      findExamples(truth, images, job.unlisted, backgrounds, report, job.trainer.checkpoint);
  const HogModel design = fitDesign(examples, preset, wishes, report);
  if (!job.jitters) job.trainer.jitters = jittersFor(examples, job.trainer.jitters);
  return trainOnBoxes(context, design, examples, job.trainer);
}

}  // namespace

HogModel trainDetector(DetectorJob job) {
  job.trainer.jitters = job.jitters.value_or(job.trainer.jitters);
  job.trainer.check();
  const HogModel preset = job.paper ? paperDesign() : defaultDesign();
  const WindowWishes wishes = wishesFrom(job.window, job.object);
  return job.images.empty() ? learnFromCrops(job, preset, wishes) : learnFromBoxes(job, preset, wishes);
}

}  // namespace fragsight::training
