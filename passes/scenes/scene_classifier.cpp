#include <fragsight/scene_classifier.hpp>

#include <algorithm>
#include <deque>

#include "engine/cuda_status.hpp"
#include "engine/fail.hpp"
#include "passes/common/host_timer.hpp"
#include "passes/common/parallel.hpp"
#include "passes/core/frame_texture.hpp"
#include "passes/scenes/describer.hpp"
#include "passes/scenes/embedder.hpp"
#include "passes/scenes/spec.hpp"
#include "passes/scenes/square_stack.hpp"
#include "passes/scenes/word_vectors.hpp"

namespace fragsight {
namespace {

std::vector<Column> scoreColumns(const SceneParameters& parameters) {
  std::vector<Column> columns;
  columns.reserve(parameters.categories.size());
  for (const std::string& name : parameters.categories) columns.push_back({"score_" + name, "scores", name});
  return columns;
}

Scene classified(const WordVector& vector, const SceneParameters& parameters) {
  const std::vector<float> scores = scoresOf(vector, parameters);
  return {parameters.categories[std::ranges::max_element(scores) - scores.begin()], scores};
}

/// For a model that was trained on a network's embedding.
class EmbeddingPipeline : public Pipeline {
 public:
  EmbeddingPipeline(const Spec& spec, const Context& context, Settings settings)
      : Pipeline(spec, context, std::move(settings), SceneEmbedder::kDepth),
        model_(own<SceneSettings>().model.value()),
        embedder_(workspace(), parametersOf(model_).embedding.value()) {
    if (own<SceneSettings>().cuda == Cuda::On)
      fail(ErrorKind::Argument, "CUDA was asked for, but this model's network runs as GLSL passes");
  }

  [[nodiscard]] std::vector<Column> namedColumns() const override { return scoreColumns(parametersOf(model_)); }

 private:
  void start(const Frame& frame) override { embedder_.submit(frame); }
  bool finished() override { return embedder_.ready(); }

  Result finish() override {
    const Scene scene = classified(embedder_.collect(), parametersOf(model_));
    setPassTimes(embedder_.times());
    return Result(std::vector<SceneItem>{{scene, model_}});
  }

  std::vector<Result> runTogether(std::span<const Frame> frames) override {
    std::vector<Result> results;
    try {
      for (std::size_t next = 0; results.size() < frames.size(); results.push_back(collect())) {
        while (next < frames.size() && inFlight() < depth()) submit(frames[next++]);
      }
    } catch (const Error&) {
      dropInFlight();
      throw;
    }
    return results;
  }

  void dropInFlight() {
    while (inFlight() > 0) {
      try {
        collect();
      } catch (const Error&) {
        continue;  // The caller hears of the first failure.
      }
    }
  }

  SceneModel model_;
  SceneEmbedder embedder_;
};

/// Frames wait as squares until one is collected, and are then classified together.
class ScenePipeline : public Pipeline {
 public:
  ScenePipeline(const Spec& spec, const Context& context, Settings settings)
      : Pipeline(spec, context, std::move(settings), SceneDescriber::kBatch),
        options_(own<SceneSettings>()),
        parameters_(parametersOf(options_.model.value())),
        uploader_(workspace(), 4),
        stack_(workspace(), SceneDescriber::kBatch),
        describer_(makeSceneDescriber(workspace(), parameters_.features.descriptor,
                                      engine::resolveCuda(deviceOf(context), options_.cuda))),
        search_(makeWordSearch(deviceOf(context), {options_.cuda})),
        counter_(*search_, parameters_.features, parameters_.words),
        timer_(options_.timePasses) {}

  [[nodiscard]] Frame prepare(const Frame& frame) const override {
    checkImage(dataOf(frame).image);
    return preparedFrame(frame, squareCopyOf(dataOf(frame).image));
  }

  [[nodiscard]] bool needsColour() const override { return false; }
  [[nodiscard]] bool usesCuda() const override { return search_->usesCuda(); }

  [[nodiscard]] std::vector<Column> namedColumns() const override { return scoreColumns(parameters_); }

 private:
  static cv::Mat squareCopyOf(const cv::Mat& image) {
    const cv::Mat square = sceneSquareOf(image);
    return square.data == image.data ? square.clone() : square;
  }

  void start(const Frame& frame) override {
    FrameData& data = dataOf(frame);
    // A square is all that this pipeline needs of an image, so it never uploads a frame itself.
    const auto uploaded = data.uploadOn(workspace().device());
    const bool onGpu = data.texture || (uploaded && uploaded->size() == data.size);
    if (squares_.empty() && stack_.count() == 0) workspace().timer().beginFrame();
    if (!onGpu) squares_.push_back(data.use == FrameData::Use::Prepared ? data.image : squareCopyOf(data.image));
    if (!onGpu && stack_.count() == 0) return;
    // Frames from both kinds of decoder then make one batch.
    for (const cv::Mat& square : std::exchange(squares_, {})) stack_.add(uploader_.upload(square, false).texture);
    if (onGpu) stack_.add(data.texture ? uploader_.textureOf(*data.texture).texture : uploaded->view());
  }

  Result finish() override {
    if (done_.empty()) classifyWaiting();
    Result result = std::move(done_.front());
    done_.pop_front();
    std::ignore = result.items<SceneItem>();  // It throws if the batch failed.
    return result;
  }

  void classifyWaiting() {
    const std::vector<cv::Mat> squares = std::exchange(squares_, {});
    const int stacked = stack_.count();
    stack_.clear();
    try {
      std::ranges::move(classify([&] {
                          return stacked > 0 ? describer_->describeInPlace(stack_.texture(), stacked)
                                             : describer_->describeInPlace(squares);
                        }),
                        std::back_inserter(done_));
    } catch (...) {
      // Every frame of the batch has failed, and says so in its turn.
      const auto rethrow = [error = std::current_exception()]() -> std::vector<SceneItem> {
        std::rethrow_exception(error);
      };
      done_.insert(done_.end(), squares.size() + stacked, Result::deferred(rethrow));
    }
  }

  std::vector<Result> runTogether(std::span<const Frame> frames) override {
    std::vector<Result> results;
    while (results.size() < frames.size()) {
      std::vector<cv::Mat> images;
      for (std::size_t i = results.size(); i < frames.size() && std::ssize(images) < depth(); ++i)
        images.push_back(dataOf(frames[i]).image);
      workspace().timer().beginFrame();
      std::ranges::move(classify([&] { return describer_->describeInPlace(images); }), std::back_inserter(results));
    }
    return results;
  }

  std::vector<Result> classify(const std::function<BatchDescriptors()>& describe) {
    const BatchDescriptors descriptors = timer_.time("descriptors", describe);
    const std::vector<WordVector> vectors = timer_.time("words", [&] { return counter_.count(descriptors); });
    workspace().timer().endFrame();
    std::vector<PassTime> times = workspace().timer().collect();
    std::ranges::move(timer_.collect(), std::back_inserter(times));
    setPassTimes(std::move(times));

    std::vector<Scene> scenes(vectors.size());
    inParallel(vectors.size(), [&](int i) { scenes[i] = classified(vectors[i], parameters_); });
    std::vector<Result> results;
    results.reserve(scenes.size());
    for (Scene& scene : scenes) results.emplace_back(std::vector<SceneItem>{{std::move(scene), *options_.model}});
    return results;
  }

  void renderTextures() override {
    const engine::Device::Scope scope(workspace().device());
    describer_->makeTextures();
  }

  const SceneSettings& options_;
  const SceneParameters& parameters_;
  FrameUploader uploader_;
  SquareStack stack_;  ///< The describer registers its texture with CUDA, so it must be destroyed later.
  std::unique_ptr<SceneDescriber> describer_;
  std::unique_ptr<WordSearch> search_;
  WordCounter counter_;
  HostTimer timer_;
  std::vector<cv::Mat> squares_;  ///< Frames wait here or in the stack, never in both.
  std::deque<Result> done_;
};

Scene sceneOf(const Result& result) { return result.items<SceneItem>().front().scene; }

}  // namespace

std::unique_ptr<Pipeline> makeScenePipeline(const Spec& spec, const Context& context, Settings settings) {
  if (parametersOf(std::any_cast<const SceneSettings&>(settings).model.value()).embedding)
    return std::make_unique<EmbeddingPipeline>(spec, context, std::move(settings));
  return std::make_unique<ScenePipeline>(spec, context, std::move(settings));
}

SceneClassifier::SceneClassifier(const Context& context, const SceneModel& model, const SceneOptions& options)
    : PipelineBase(makePipeline(scenesSpec(), context, SceneSettings{options, model})) {}

Scene SceneClassifier::classify(const cv::Mat& image) { return classify(exclusiveFrame(image)); }
Scene SceneClassifier::classify(const TextureView& texture) { return classify(Frame(texture)); }
Scene SceneClassifier::classify(const Frame& frame) { return sceneOf(pipeline().run(frame)); }
Scene SceneClassifier::collect() { return sceneOf(pipeline().collect()); }

std::vector<Scene> SceneClassifier::classifyAll(std::span<const cv::Mat> images) {
  std::vector<Scene> scenes(images.size());
  std::ranges::transform(pipeline().runAll(exclusiveFrames(images)), scenes.begin(), sceneOf);
  return scenes;
}

}  // namespace fragsight
