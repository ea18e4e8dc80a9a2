#include "engine/cuda/resources.hpp"

#include <dlfcn.h>

#include <bit>
#include <cstdio>

#include "engine/cuda/release.hpp"
#include "engine/fail.hpp"

namespace fragsight::engine {
namespace {

/// On this thread. The runtime cannot tell, and the driver is not linked.
bool hasCudaContext() {
  static const auto kGetCurrent =
      reinterpret_cast<int (*)(void**)>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxGetCurrent"));
  void* context = nullptr;
  return kGetCurrent == nullptr || (kGetCurrent(&context) == 0 && context != nullptr);
}

}  // namespace

void checkCuda(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Else a later check would find it again.
  if (status == cudaErrorMemoryAllocation) {
    fail(ErrorKind::OutOfMemory, "CUDA ran out of memory while {}; use a smaller image, or free the GPU", action);
  }
  fail(ErrorKind::Device, "CUDA failed while {}: {}; --cuda off does the work without it", action,
       cudaGetErrorString(status));
}

void reportCuda(cudaError_t status, const char* action) noexcept {
  // As the process ends the runtime may have gone first, and everything with it.
  if (status == cudaSuccess || status == cudaErrorCudartUnloading) return;
  cudaGetLastError();
  std::fprintf(stderr, "fragsight: CUDA failed while %s: %s\n", action, cudaGetErrorString(status));
}

CudaScope::CudaScope(int index) : previous_(index) {
  // Without a context the answer is 0, and going back there would start CUDA on a GPU that nobody uses.
  if (hasCudaContext()) checkCuda(cudaGetDevice(&previous_), "asking for the current device");
  checkCuda(cudaSetDevice(index), "choosing the device");
}

CudaScope::~CudaScope() { reportCuda(cudaSetDevice(previous_), "going back to the host program's device"); }

CudaStream::CudaStream(Device& device) {
  cudaStream_t stream = nullptr;
  checkCuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  handle_ = owned<cudaStreamDestroy>(device, stream);
}

cudaStream_t CudaStream::get() const { return std::bit_cast<cudaStream_t>(handle_.name()); }

CudaEvent::CudaEvent(Device& device, bool timed) {
  cudaEvent_t event = nullptr;
  checkCuda(cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming), "making an event");
  handle_ = owned<cudaEventDestroy>(device, event);
}

void CudaEvent::record(const CudaStream& stream) {
  checkCuda(cudaEventRecord(std::bit_cast<cudaEvent_t>(handle_.name()), stream.get()), "recording an event");
}

void CudaEvent::holdBack(const CudaStream& stream) const {
  checkCuda(cudaStreamWaitEvent(stream.get(), std::bit_cast<cudaEvent_t>(handle_.name())), "ordering two streams");
}

bool CudaEvent::passed() const {
  return cudaEventQuery(std::bit_cast<cudaEvent_t>(handle_.name())) != cudaErrorNotReady;
}

void CudaEvent::wait() const {
  checkCuda(cudaEventSynchronize(std::bit_cast<cudaEvent_t>(handle_.name())), "running a frame's kernels");
}

double CudaEvent::millisecondsSince(const CudaEvent& earlier) const {
  float milliseconds = 0;
  checkCuda(cudaEventElapsedTime(&milliseconds, std::bit_cast<cudaEvent_t>(earlier.handle_.name()),
                                 std::bit_cast<cudaEvent_t>(handle_.name())),
            "reading a kernel's time");
  return milliseconds;
}

CudaMemory::CudaMemory(Device& device, Kind kind, std::size_t bytes) : bytes_(bytes) {
  void* memory = nullptr;
  checkCuda(kind == Kind::Device ? cudaMalloc(&memory, bytes) : cudaHostAlloc(&memory, bytes, cudaHostAllocMapped),
            fmt::format("allocating {} MB", bytes / 1'000'000));
  handle_ = kind == Kind::Device ? owned<cudaFree>(device, memory, bytes) : owned<cudaFreeHost>(device, memory, bytes);
}

CudaMemory::CudaMemory(Device& device, const CudaStream& stream, std::span<const std::byte> contents)
    : CudaMemory(device, Kind::Device, contents.size()) {
  checkCuda(cudaMemcpyAsync(data(), contents.data(), bytes_, cudaMemcpyHostToDevice, stream.get()), "uploading");
  checkCuda(cudaStreamSynchronize(stream.get()), "uploading");
}

bool CudaMemory::reserve(Device& device, Kind kind, std::size_t bytes) {
  if (size() >= bytes) return false;
  *this = {};  // First, so that the old and the new never have to fit together.
  *this = CudaMemory(device, kind, bytes);
  return true;
}

void* CudaMemory::data() const { return std::bit_cast<void*>(handle_.name()); }

}  // namespace fragsight::engine
