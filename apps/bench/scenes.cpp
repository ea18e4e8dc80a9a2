#include "apps/bench/scenes.hpp"

#include <opencv2/core.hpp>

#include <fragsight/codebook.hpp>
#include <fragsight/scene_classifier.hpp>

#include "apps/bench/memory_gauge.hpp"
#include "apps/bench/peer_script.hpp"
#include "apps/bench/timing.hpp"
#include "engine/cuda_status.hpp"
#include "passes/scenes/describer.hpp"
#if FRAGSIGHT_CUDA
#include "engine/cuda/resources.hpp"
#endif

namespace fragsight::bench {
namespace {

constexpr int kBatch = SceneDescriber::kBatch;
/// More are copies, and are left out of k-means and of the check against the exact search.
constexpr int kDistinctVectors = 1'000'000;

/// Parts of the picture at random, each as a grey 256x256.
std::vector<cv::Mat> viewsOf(const cv::Mat& picture, cv::RNG& random) {
  std::vector<cv::Mat> views(kBatch);
  for (cv::Mat& view : views) {
    const cv::Size size(random.uniform(picture.cols / 3, picture.cols) + 1,
                        random.uniform(picture.rows / 3, picture.rows) + 1);
    const cv::Point corner(random.uniform(0, picture.cols - size.width + 1),
                           random.uniform(0, picture.rows - size.height + 1));
    view = sceneSquareOf(picture(cv::Rect(corner, size)));
  }
  return views;
}

void runImages(const BenchSettings& settings, const Context& context, const std::string& label, SceneOptions options,
               const std::vector<cv::Mat>& views) {
  engine::Workspace workspace(context, {.executor = options.executor});
  const auto describer = makeSceneDescriber(workspace, {}, engine::resolveCuda(deviceOf(context), options.cuda));
  const double features = median(timeCalls(settings.seconds, [&] { describer->describe(views); }));
  SceneClassifier classifier(context, SceneModel::standard(), options);
  const auto classify = [&] { classifier.classifyAll(views); };
  const double labels = median(timeCalls(settings.seconds, classify));
  const double alone = median(timeCalls(settings.seconds / 2, [&] { classifier.classify(views[0]); }));
  settings.report.add({"features", label, 1000 * kBatch / features, "images/s"});
  settings.report.add({"labels", label, 1000 * kBatch / labels, "images/s"});
  settings.report.add({"one label", label, alone});
  options.timePasses = true;
  classifier = SceneClassifier(context, SceneModel::standard(), options);
  fmt::print("    {}\n", timeStages(classifier, settings.seconds / 2, classify));
}

cv::Mat realDescriptors(const Context& context, const cv::Mat& picture, int count, cv::RNG& random) {
  if (count > kDistinctVectors) {
    const int copies = (count + kDistinctVectors - 1) / kDistinctVectors;
    return cv::repeat(realDescriptors(context, picture, kDistinctVectors, random), copies, 1).rowRange(0, count);
  }
  engine::Workspace workspace(context, {});
  const auto describer = makeSceneDescriber(workspace, {}, engine::resolveCuda(deviceOf(context), Cuda::Auto));
  cv::Mat vectors(count, kDescriptorLength, CV_32F);
  for (int first = 0; first < count; first += kBatch * kPatches) {
    const cv::Mat batch = describer->describe(viewsOf(picture, random));
    const int rows = std::min(count - first, kBatch * kPatches);
    batch.reshape(1, kBatch * kPatches).rowRange(0, rows).convertTo(vectors.rowRange(first, first + rows), CV_32F);
  }
  return vectors;
}

#if FRAGSIGHT_CUDA
void runOnDevice(const BenchSettings& settings, const Context& context, Codebook& codebook, const cv::Mat& vectors) {
  using engine::CudaMemory;
  const MemoryGauge memory(context);
  const engine::CudaScope scope(context.cuda().index);
  const engine::CudaStream stream(deviceOf(context));
  const CudaMemory resident(deviceOf(context), stream, std::as_bytes(std::span(vectors.ptr<float>(), vectors.total())));
  const CudaMemory words(deviceOf(context), CudaMemory::Kind::Device, sizeof(int) * vectors.rows);
  const CudaMemory distances(deviceOf(context), CudaMemory::Kind::Device, sizeof(float) * vectors.rows);
  const double time = median(timeCalls(settings.seconds, [&] {
    codebook.nearestOnDevice(static_cast<const float*>(resident.data()), vectors.rows, static_cast<int*>(words.data()),
                             static_cast<float*>(distances.data()));
  }));
  settings.report.add({.subject = "on the device", .path = "CUDA", .value = time, .megabytes = memory.megabytes()});
}
#endif

void runWords(const BenchSettings& settings, const Context& context, const cv::Mat& vectors, int wordCount) {
  constexpr int kIterations = 5;
  const cv::Mat distinct = vectors.rowRange(0, std::min(vectors.rows, kDistinctVectors));
  const auto start = std::chrono::steady_clock::now();
  const Clustering clustering = kMeans(context, distinct, wordCount, {.iterations = kIterations, .tolerance = 0});
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;

  Codebook codebook(context, clustering.centres);
  const std::string path = codebook.usesCuda() ? "CUDA" : "threads";
  settings.report.add(
      {.subject = "k-means",
       .path = path,
       .value = taken.count(),
       .note = fmt::format("once, on {} of them: seeding and {} iterations", distinct.rows, kIterations)});
#if FRAGSIGHT_CUDA
  if (codebook.usesCuda()) runOnDevice(settings, context, codebook, vectors);
#endif
  Assignments found;
  const double time = median(timeCalls(settings.seconds, [&] { found = codebook.nearest(vectors); }));
  settings.report.add({"from the host", path, time});
  if (!codebook.usesCuda()) return;
  const Assignments exact = Codebook(context, clustering.centres, {Cuda::Off}).nearest(distinct);
  double worst = 1;
  for (int i = 0; i < distinct.rows; ++i) {
    if (found.squaredDistances[i] > worst * exact.squaredDistances[i])
      worst = found.squaredDistances[i] / exact.squaredDistances[i];
  }
  settings.report.add({"worst choice", path, 100 * (std::sqrt(worst) - 1), "% further than the nearest"});
}

}  // namespace

void benchmarkScenes(const BenchSettings& settings, const cv::Mat& picture, const SceneCases& cases) {
  const Context context = Context::headless(settings.device);
  const engine::Device::Scope scope(deviceOf(context));
  const std::string cudaProblem = context.cuda().problem;
  cv::RNG random(1);
  const std::vector<cv::Mat> views = viewsOf(picture, random);
  settings.report.begin("Scenes, 256x256");
  if (cudaProblem.empty()) {
    runImages(settings, context, "CUDA", {.cuda = Cuda::On}, views);
  } else {
    fmt::print("  CUDA is skipped: {}\n", cudaProblem);
  }
  for (const std::string& executor : settings.executors)
    runImages(settings, context, executor, {executorNamed(executor), Cuda::Off}, views);

  const int count = cases.vectors.value_or(cudaProblem.empty() ? 1'000'000 : 20'000);
  const std::string work = fmt::format("Nearest word, {} x {} x {}", count, cases.words, kDescriptorLength);
  settings.report.begin(work);
  runWords(settings, context, realDescriptors(context, picture, count, random), cases.words);
  const ScriptCase peer{{{"work", work}, {"vectors", count}, {"words", cases.words}, {"length", kDescriptorLength}},
                        views[0]};
  if (settings.peers) runPeerScript(settings, "torch", "words_torch.py", {&peer, 1});
}

}  // namespace fragsight::bench
