#include "toolkit/batch/decoding_plan.hpp"

#include "engine/arithmetic.hpp"
#include "engine/cuda_status.hpp"
#include "engine/fail.hpp"

namespace fragsight::batch {
namespace {

using Kind = media::Source::Kind;

/// More would only take memory. NVDEC's seven engines are busy by then, too.
constexpr int kMaxFiles = 14;
/// FFmpeg's decoders gain nothing from more.
constexpr int kMaxDecoderThreads = 16;

/// docs/performance.md has the measurements behind this.
bool gpuIsFaster(const Settings& settings, const Task& task, int videos) {
  // A frame that is drawn on must come to the host, and a sequence is one video at a time.
  if (settings.keepsPictures() || task.sequence != Sequence::None) return false;
  // One of NVDEC's engines is worth this many cores, and each video has one at most.
  constexpr int kCoresForEngine = 5;
  if (videos * kCoresForEngine < settings.threads) return false;
  // The decoder's CUDA work and a pipeline in GL take turns at the GPU, which pays only if the cores cannot keep up.
  constexpr int kCoresThatKeepUp = 12;
  return task.pipeline.outrunsDecoding() || settings.threads < kCoresThatKeepUp;
}

std::shared_ptr<media::Nvdec> nvdecFor(const Context& context) {
  const engine::Device::Scope scope(deviceOf(context));
  const CudaInfo cuda = engine::findCuda(deviceOf(context));
  if (!cuda.problem.empty()) fail(ErrorKind::Device, "{}", cuda.problem);
  engine::shrinkCudaStacks(context, Cuda::On);
  return media::openNvdec(cuda.index);
}

}  // namespace

DecodingPlan::DecodingPlan(const Settings& settings, const Inputs& inputs, const Task& task) {
  const auto inShard = [&](Kind kind) { return divideUp(static_cast<int>(inputs.count(kind)), settings.shard.count); };
  const int streams = inShard(Kind::Stream);
  const int videos = inShard(Kind::Video);
  options = {.nvdecOnly = settings.decoder == Decoder::Hardware,
             .maxMegapixels = settings.maxMegapixels,
             .keepSound = settings.writesCopies(),
             .timeout = settings.timeout};
  const bool wanted = settings.decoder == Decoder::Auto && settings.mayUseCuda && videos + streams > 0 &&
                      gpuIsFaster(settings, task, videos + streams);
  try {
    if (wanted || options.nvdecOnly) options.nvdec = nvdecFor(task.pipeline.context());
  } catch (const Error& error) {
    if (options.nvdecOnly) fail(ErrorKind::Device, "--decoder hardware was asked for, but {}", error.what());
  }

  // An encoder has threads enough of its own, and takes much memory.
  constexpr int kThreadsForEncoder = 4;
  const int most = settings.writesCopies() ? settings.threads / kThreadsForEncoder : settings.threads;
  if (task.sequence == Sequence::None && !inputs.hasStreams())
    files = std::max(std::min({videos, options.nvdec && !settings.writesCopies() ? kMaxFiles : most, kMaxFiles}), 1);
  const int atOnce = std::max(std::min(files, videos) + streams + inShard(Kind::Camera), 1);
  options.threads = std::min(divideUp(settings.threads, atOnce), kMaxDecoderThreads);
  encoderThreads = std::min(divideUp(settings.threads * 3 / 2, atOnce), 2 * kMaxDecoderThreads);
  if (!task.pipeline.needsColour()) form = media::PixelForm::Grey;
  if (settings.keepsPictures()) form = media::PixelForm::PlanesOnHost;
}

}  // namespace fragsight::batch
