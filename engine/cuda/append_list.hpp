#pragma once

#include "engine/cuda/resources.hpp"
#include "engine/transfer.hpp"

namespace fragsight::engine {

/// `AppendList` for kernels, which add to `length` atomically and write the entries below `capacity`.
class CudaAppendList {
 public:
  /// The stream must outlive it.
  CudaAppendList(Device& device, const CudaStream& stream);

  void open(std::size_t capacity);
  [[nodiscard]] unsigned* length() const { return static_cast<unsigned*>(length_.data()); }
  [[nodiscard]] uint2* entries() const { return static_cast<uint2*>(entries_.data()); }
  [[nodiscard]] unsigned capacity() const { return entries_.size() / sizeof(AppendList::Entry); }
  void close();
  [[nodiscard]] bool ready() const { return done_.passed(); }
  std::span<const AppendList::Entry> read();

 private:
  [[nodiscard]] std::span<AppendList::Entry> written() const;

  Device* device_;
  const CudaStream* stream_;
  CudaMemory length_;
  CudaMemory entries_;
  CudaEvent done_;
  bool open_ = false;
};

}  // namespace fragsight::engine
