#include <fragsight/context.hpp>

#include "engine/cuda_status.hpp"
#include "engine/device.hpp"
#include "engine/fail.hpp"
#include "engine/texture.hpp"
#include "engine/transfer.hpp"

namespace fragsight {

using engine::Device;

constexpr std::string_view kHidden = "it is an NVIDIA GPU that CUDA_VISIBLE_DEVICES leaves out";

std::vector<DeviceInfo> listDevices() {
  const std::vector<engine::EglDevice> described = engine::describeEglDevices();
  std::vector<DeviceInfo> devices(described.size());
  for (int index = 0; index < std::ssize(devices); ++index) {
    devices[index].index = index;
    if (described[index].hidden) {
      devices[index].problem = kHidden;
      continue;
    }
    try {
      devices[index] = Device(index).info();
    } catch (const Error& error) {
      devices[index].problem = error.what();
    }
  }
  return devices;
}

Context::Context(std::shared_ptr<Device> device) : device_(std::move(device)) {}

Device& deviceOf(const Context& context) {
  if (!context.device_) fail(ErrorKind::Argument, "this Context was moved from; use the one that it was moved to");
  return *context.device_;
}

class Context::Scope::Impl {
 public:
  explicit Impl(Context context) : context_(std::move(context)), scope_(deviceOf(context_)) {}

 private:
  Context context_;
  Device::Scope scope_;
};

Context::Scope::Scope(const Context& context) : impl_(std::make_unique<Impl>(context)) {}
Context::Scope::~Scope() = default;

Context Context::headless(std::optional<int> device) {
  if (device) return Context(std::make_shared<Device>(device));
  std::shared_ptr<Device> software;
  std::string problems;
  const std::vector<engine::EglDevice> devices = engine::describeEglDevices();
  for (int index = 0; index < std::ssize(devices); ++index) {
    if (devices[index].hidden)
      problems +=
          fmt::format("\n  device {0}: {1}; choose it with --device {0}, or install libegl-mesa0 to render in software",
                      index, kHidden);
  }
  for (const int index : engine::inOrderOfChoice(devices)) {
    try {
      auto candidate = std::make_shared<Device>(index);
      if (!candidate->info().software) return Context(candidate);
      if (!software) software = candidate;
    } catch (const Error& error) {
      problems += fmt::format("\n  {}", error.what());
    }
  }
  if (!software) fail(ErrorKind::Device, "no device can be used:{}", problems);
  return Context(software);
}

Context Context::adopt() { return Context(std::make_shared<Device>(std::nullopt)); }

const DeviceInfo& Context::info() const { return deviceOf(*this).info(); }
const DeviceLimits& Context::limits() const { return deviceOf(*this).limits(); }
void Context::setMaxMegapixels(double megapixels) const {
  requireRange("the limit in megapixels", megapixels, 0.001, engine::kMaxPixelsEver / 1e6);
  deviceOf(*this).setMaxPixels(megapixels * 1e6);
}

std::size_t Context::allocatedBytes() const { return deviceOf(*this).allocatedBytes(); }
void Context::release() const { deviceOf(*this).release(); }

CudaInfo Context::cuda() const {
  const Device::Scope scope(deviceOf(*this));
  return engine::findCuda(deviceOf(*this));
}

TextureView Context::wrap(unsigned texture) const {
  const Device::Scope scope(deviceOf(*this));
  return engine::describeTexture(texture);
}

cv::Mat Context::read(const TextureView& texture) const {
  const Device::Scope scope(deviceOf(*this));
  engine::checkView(texture);
  engine::Readback readback(deviceOf(*this));
  readback.start(texture);
  return readback.finish().clone();
}

}  // namespace fragsight
