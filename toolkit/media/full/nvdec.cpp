#include "toolkit/media/full/nvdec.hpp"

#include "engine/fail.hpp"

#if FRAGSIGHT_CUDA

#include <dlfcn.h>

#include <map>
#include <mutex>

#include "engine/cuda/resources.hpp"

extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>
}

namespace fragsight::media {

using engine::checkCuda;

/// The context that FFmpeg shares with the pipelines, and the memory of the frames that wait for them.
class Nvdec : public std::enable_shared_from_this<Nvdec> {
 public:
  explicit Nvdec(int index) : index_(index) {
    if (dlopen("libnvcuvid.so.1", RTLD_LAZY) == nullptr) {
      fail(ErrorKind::Device,
           "the driver's libnvcuvid.so.1 is missing; in a container, add video to NVIDIA_DRIVER_CAPABILITIES");
    }
    const engine::CudaScope scope(index);
    const auto getCurrent =
        reinterpret_cast<decltype(&cuCtxGetCurrent)>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxGetCurrent"));
    if (getCurrent == nullptr || getCurrent(&context_) != CUDA_SUCCESS || context_ == nullptr)
      fail(ErrorKind::Device, "CUDA has no context for the decoder");
  }
  ~Nvdec() {
    for (const auto& [bytes, memory] : spare_) cudaFree(memory);
  }
  Nvdec(const Nvdec&) = delete;
  Nvdec& operator=(const Nvdec&) = delete;

  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] CUcontext context() const { return context_; }

  /// The memory is used again, since taking and freeing it makes the whole GPU wait. Requires a scope.
  std::shared_ptr<std::uint8_t> take(std::size_t bytes) {
    void* memory = nullptr;
    if (const std::scoped_lock lock(mutex_); const auto spare = spare_.extract(bytes)) {
      memory = spare.mapped();
    } else if (spare_.size() > kMaxSpare) {
      // They are of sizes that earlier videos had.
      for (int i = 0; i < 2; ++i) cudaFree(spare_.extract(spare_.begin()).mapped());
    }
    if (memory == nullptr) checkCuda(cudaMalloc(&memory, bytes), "making room for a decoded frame");
    return {static_cast<std::uint8_t*>(memory), [self = shared_from_this(), bytes](std::uint8_t* used) {
              const std::scoped_lock lock(self->mutex_);
              self->spare_.emplace(bytes, used);
            }};
  }

 private:
  static constexpr std::size_t kMaxSpare = 32;

  int index_;
  CUcontext context_ = nullptr;
  std::mutex mutex_;
  std::multimap<std::size_t, void*> spare_;
};

namespace {

class CudaSession : public NvdecSession {
 public:
  explicit CudaSession(std::shared_ptr<Nvdec> nvdec) : nvdec_(std::move(nvdec)) {
    const engine::CudaScope scope(nvdec_->index());
    cudaStream_t stream = nullptr;
    checkCuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
    stream_.reset(stream);
    cudaEvent_t event = nullptr;
    // A thread that spun would take a core from the software decoders.
    checkCuda(cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming), "making an event");
    copied_.reset(event);
    device_.reset(av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA));
    if (!device_) fail(ErrorKind::File, "FFmpeg here was built without NVDEC");
    auto& cuda = *static_cast<AVCUDADeviceContext*>(reinterpret_cast<AVHWDeviceContext*>(device_->data)->hwctx);
    cuda.cuda_ctx = nvdec_->context();
    cuda.stream = stream;
    if (const int status = av_hwdevice_ctx_init(device_.get()); status < 0)
      fail(ErrorKind::File, "FFmpeg cannot use CUDA: {}", describeStatus(status));
  }

  [[nodiscard]] AVBufferRef* device() const override { return device_.get(); }

  void copy(const AVFrame& frame, YuvImage& image) override {
    const engine::CudaScope scope(nvdec_->index());
    const auto [width, height] = image.evenSize();
    const std::shared_ptr<std::uint8_t> bytes = nvdec_->take(image.storedSize().area());
    for (const int plane : {0, 1}) {
      checkCuda(
          cudaMemcpy2DAsync(bytes.get() + std::ptrdiff_t{plane} * width * height, width, frame.data[plane],
                            frame.linesize[plane], width, height >> plane, cudaMemcpyDeviceToDevice, stream_.get()),
          "copying a decoded frame");
    }
    checkCuda(cudaEventRecord(copied_.get(), stream_.get()), "copying a decoded frame");
    checkCuda(cudaEventSynchronize(copied_.get()), "copying a decoded frame");
    image.onDevice = bytes;
  }

 private:
  std::shared_ptr<Nvdec> nvdec_;
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_{nullptr, cudaStreamDestroy};
  std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)> copied_{nullptr, cudaEventDestroy};
  std::unique_ptr<AVBufferRef, Freed<av_buffer_unref>> device_;
};

}  // namespace

std::shared_ptr<Nvdec> openNvdec(int cudaDevice) { return std::make_shared<Nvdec>(cudaDevice); }

std::unique_ptr<NvdecSession> startSession(const std::shared_ptr<Nvdec>& nvdec) {
  return std::make_unique<CudaSession>(nvdec);
}

}  // namespace fragsight::media

#else

namespace fragsight::media {

std::shared_ptr<Nvdec> openNvdec(int /*cudaDevice*/) { fail(ErrorKind::Device, "this build has no CUDA"); }
std::unique_ptr<NvdecSession> startSession(const std::shared_ptr<Nvdec>& /*nvdec*/) { return nullptr; }

}  // namespace fragsight::media

#endif
