#include "passes/nn/storage.hpp"

#include <cstring>

#include "engine/device.hpp"
#include "passes/nn/layout.hpp"

namespace fragsight::nn {
namespace {

/// Calls `copy` with the place and the extent of each run of bytes that lies unbroken in a sheet.
template <typename Copy>
void forEachRun(const Sheet& sheet, std::size_t bytes, Copy copy) {
  constexpr std::size_t kRun = std::size_t{4} * kTexelBytes;
  for (std::size_t first = 0; first < bytes; first += kRun)
    copy(sheet.placeOf(static_cast<int>(first / kTexelBytes)), first, std::min(kRun, bytes - first));
}

}  // namespace

void Storage::reshape(int items, int planes) {
  items_ = items;
  bytes_ = std::size_t{kTexelBytes} * items * planes;
  if (!isBuffer_) {
    texture_.reshape({Format::RGBA32UI, Sheet(items).size, planes > 1 ? planes : 0});
  } else if (buffer_.size() < bytes_) {
    buffer_ = {};
    device_->requireRoom(bytes_, "allocating a network's tensors");
    buffer_ = engine::Buffer(*device_, kind_, bytes_);
  }
}

void Storage::assign(std::span<const std::byte> words) {
  items_ = static_cast<int>((words.size() + kTexelBytes - 1) / kTexelBytes);
  bytes_ = std::size_t{kTexelBytes} * items_;
  if (isBuffer_ && kind_ == engine::Buffer::Kind::Private) {
    buffer_ = engine::Buffer(*device_, kind_, bytes_, words.data());
    return;
  }
  reshape(items_, 1);
  if (isBuffer_) return buffer_.write(words);
  const Sheet sheet(items_);
  cv::Mat texels = cv::Mat::zeros(sheet.size, CV_32SC4);
  forEachRun(sheet, words.size(), [&](cv::Point place, std::size_t first, std::size_t count) {
    std::memcpy(texels.ptr(place.y, place.x), &words[first], count);
  });
  texture_.assign(Format::RGBA32UI, texels);
}

engine::Argument::Value Storage::argument() const {
  if (isBuffer_) return engine::BufferRange{buffer_.id(), 0, bytes_};
  return texture_.view();
}

void Storage::startReading() {
  if (!isBuffer_) readback_.start(texture_.view());
}

std::vector<float> Storage::read(std::size_t count) {
  if (isBuffer_) {
    const auto* first = reinterpret_cast<const float*>(buffer_.mapped());
    return {first, first + count};
  }
  const cv::Mat texels = readback_.finish();
  std::vector<float> values(count);
  forEachRun(Sheet(items_), count * sizeof(float), [&](cv::Point place, std::size_t first, std::size_t bytes) {
    std::memcpy(&values[first / sizeof(float)], texels.ptr(place.y, place.x), bytes);
  });
  return values;
}

}  // namespace fragsight::nn
