#include <fragsight/limb_finder.hpp>

#include <utility>

#include "passes/core/frame_queue.hpp"
#include "passes/fft/square_sums.hpp"
#include "passes/limbs/search.hpp"
#include "passes/limbs/selection.hpp"
#include "passes/limbs/spec.hpp"

namespace fragsight {
namespace {

class LimbPipeline : public Pipeline {
 public:
  LimbPipeline(const Spec& spec, const Context& context, Settings settings)
      : Pipeline(spec, context, std::move(settings)),
        options_(own<LimbOptions>()),
        shapes_(shapesFor(options_)),
        queue_(workspace(), depth()),
        uploader_(workspace(), depth()),
        search_(workspace(), shapes_) {}

  [[nodiscard]] bool outrunsDecoding() const override { return true; }

  /// A picture that will be reduced anyway is reduced here, so that less is uploaded.
  [[nodiscard]] Frame prepare(const Frame& frame) const override {
    const cv::Mat& image = dataOf(frame).image;
    checkImage(image);
    const CanvasImage planned = canvasImageFor(image.size(), options_);
    const bool allowed = static_cast<double>(image.total()) <= deviceOf(context()).maxPixels();
    return allowed && suitsSquareSums(planned) ? preparedFrame(frame, computeSquareSums(image, planned.reduction))
                                               : frame;
  }

 private:
  void start(const Frame& frame) override {
    queue_.push([&](auto& slot) {
      if (dataOf(frame).use == FrameData::Use::Prepared) {
        slot.plan = searchSums(dataOf(frame).image, slot.list);
      } else {
        slot.plan = search_.run(uploader_.textureOf(frame, true).texture, {canvasImageFor(frame.size(), options_)},
                                options_.threshold, slot.list);
      }
    });
  }

  std::shared_ptr<const CanvasPlan> searchSums(const cv::Mat& sums, engine::AppendList& list) {
    const cv::Mat values = sums.reshape(1);
    const auto copy = [](const cv::Mat& from, cv::Mat& to) { from.copyTo(to); };
    return search_.run(uploader_.upload({&values, 1}, Format::R16UI, copy), sums.channels(), {canvasImageOfSums(sums)},
                       options_.threshold, list);
  }

  bool finished() override { return queue_.oldest().list.ready(); }

  Result finish() override {
    auto& slot = queue_.pop();
    setPassTimes(queue_.passTimes());
    const auto entries = slot.list.read();
    // Long lists would pile up while they wait for another thread, and a lone frame is not worth the copy.
    constexpr std::size_t kMaxWaiting = 100'000;
    if (entries.size() > kMaxWaiting || inFlight() == 0)
      return Result(std::move(selectLimbs(entries, *slot.plan, shapes_, options_).front()));
    return Result::deferred(
        [candidates = std::vector(entries.begin(), entries.end()), plan = slot.plan, shapes = shapes_,
         options = options_] { return std::move(selectLimbs(candidates, *plan, shapes, options).front()); });
  }

  /// Small images share one transform.
  std::vector<Result> runTogether(std::span<const Frame> frames) override {
    std::vector<cv::Mat> images;
    std::vector<CanvasImage> planned;
    for (const Frame& frame : frames) {
      images.push_back(dataOf(frame).image);
      planned.push_back(canvasImageFor(frame.size(), options_));
    }
    queue_.push([&](auto& slot) {
      slot.plan = search_.run(uploader_.upload(images, true), std::move(planned), options_.threshold, slot.list);
    });
    auto& [list, plan] = queue_.pop();
    setPassTimes(queue_.passTimes());
    std::vector<Result> results;
    for (std::vector<Limb>& limbs : selectLimbs(list.read(), *plan, shapes_, options_))
      results.emplace_back(std::move(limbs));
    return results;
  }

  const LimbOptions& options_;
  std::vector<LimbShape> shapes_;
  FrameQueue<CanvasPlan> queue_;
  FrameUploader uploader_;
  LimbSearch search_;
};

}  // namespace

std::unique_ptr<Pipeline> makeLimbPipeline(const Spec& spec, const Context& context, Settings settings) {
  return std::make_unique<LimbPipeline>(spec, context, std::move(settings));
}

LimbFinder::LimbFinder(const Context& context, const LimbOptions& options)
    : PipelineBase(makePipeline(limbsSpec(), context, options)) {}

std::vector<Limb> LimbFinder::find(const cv::Mat& image) { return find(exclusiveFrame(image)); }
std::vector<Limb> LimbFinder::find(const TextureView& texture) { return find(Frame(texture)); }
std::vector<Limb> LimbFinder::find(const Frame& frame) { return pipeline().run(frame).items<Limb>(); }
std::vector<Limb> LimbFinder::collect() { return pipeline().collect().items<Limb>(); }
void LimbFinder::setThreshold(float threshold) { pipeline().set("threshold", threshold); }

std::vector<std::vector<Limb>> LimbFinder::findAll(std::span<const cv::Mat> images) {
  std::vector<std::vector<Limb>> limbs;
  for (const Result& result : pipeline().runAll(exclusiveFrames(images))) limbs.push_back(result.items<Limb>());
  return limbs;
}

}  // namespace fragsight
