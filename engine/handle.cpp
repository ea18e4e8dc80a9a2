#include "engine/handle.hpp"

#include "engine/device.hpp"

namespace fragsight::engine {

Handle::Handle(Device& device, Name name, Deleter deleter, std::size_t bytes)
    : device_(&device), name_(name), deleter_(deleter), bytes_(bytes) {
  device.allocatedBytes_ += bytes;
}

Handle::~Handle() {
  if (name_ == 0) return;
  device_->allocatedBytes_ -= bytes_;
  device_->destroy(name_, deleter_, bytes_);
}

}  // namespace fragsight::engine
