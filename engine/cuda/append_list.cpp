#include "engine/cuda/append_list.hpp"

#include <algorithm>
#include <cstring>

namespace fragsight::engine {

using Entry = AppendList::Entry;

CudaAppendList::CudaAppendList(Device& device, const CudaStream& stream)
    : device_(&device),
      stream_(&stream),
      length_(device, CudaMemory::Kind::Device, sizeof(unsigned)),
      done_(device, false) {}

void CudaAppendList::open(std::size_t capacity) {
  if (open_) close();  // An exception cut the last round short.
  done_.wait();
  std::ranges::fill(written(), AppendList::kEnd);
  const std::size_t bytes = std::clamp<std::size_t>(capacity, 1, AppendList::kMaxEntries) * sizeof(Entry);
  if (entries_.reserve(*device_, CudaMemory::Kind::Host, bytes)) std::memset(entries_.data(), 0xFF, bytes);
  checkCuda(cudaMemsetAsync(length_.data(), 0, length_.size(), stream_->get()), "emptying a list");
  open_ = true;
}

void CudaAppendList::close() {
  open_ = false;
  done_.record(*stream_);
}

std::span<const Entry> CudaAppendList::read() {
  done_.wait();
  return AppendList::requireWhole(written());
}

std::span<Entry> CudaAppendList::written() const {
  return AppendList::upToEnd({static_cast<Entry*>(entries_.data()), capacity()});
}

}  // namespace fragsight::engine
