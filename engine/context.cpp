#include <fragsight/context.hpp>

#include "engine/cuda_status.hpp"
#include "engine/device.hpp"
#include "engine/fail.hpp"
#include "engine/texture.hpp"
#include "engine/transfer.hpp"

namespace fragsight {

using engine::Device;

std::vector<DeviceInfo> listDevices() {
  std::vector<DeviceInfo> devices(engine::eglDeviceCount());
  for (int index = 0; index < std::ssize(devices); ++index) {
    try {
      devices[index] = Device(index).info();
    } catch (const Error& error) {
      devices[index].index = index;
      devices[index].problem = error.what();
    }
  }
  return devices;
}

Context::Context(std::shared_ptr<Device> device) : device_(std::move(device)) {}

Device& deviceOf(const Context& context) { return *context.device_; }

Context Context::headless(std::optional<int> device) {
  if (device) return Context(std::make_shared<Device>(device));
  std::shared_ptr<Device> software;
  std::string problems;
  const int count = engine::eglDeviceCount();
  for (int index = 0; index < count; ++index) {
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

const DeviceInfo& Context::info() const { return device_->info(); }
const DeviceLimits& Context::limits() const { return device_->limits(); }
void Context::setMaxMegapixels(double megapixels) const {
  requireRange("the limit in megapixels", megapixels, 0.001, engine::kMaxPixelsEver / 1e6);
  device_->setMaxPixels(megapixels * 1e6);
}

std::size_t Context::allocatedBytes() const { return device_->allocatedBytes(); }
void Context::release() const { device_->release(); }

CudaInfo Context::cuda() const {
  const Device::Scope scope(*device_);
  return engine::findCuda(*device_);
}

TextureView Context::wrap(unsigned texture) const {
  const Device::Scope scope(*device_);
  return engine::describeTexture(texture);
}

cv::Mat Context::read(const TextureView& texture) const {
  const Device::Scope scope(*device_);
  engine::checkView(texture);
  engine::Readback readback(*device_);
  readback.start(texture);
  return readback.finish().clone();
}

}  // namespace fragsight
