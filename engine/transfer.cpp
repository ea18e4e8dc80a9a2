#include "engine/transfer.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "engine/device.hpp"
#include "engine/fail.hpp"
#include "engine/gl.hpp"

namespace fragsight::engine {
namespace {

/// True if the buffer is new.
bool reserve(Device& device, Buffer& buffer, Buffer::Kind kind, std::size_t bytes) {
  if (buffer.size() >= bytes) return false;
  buffer = {};  // First, so that the old and the new never have to fit together.
  buffer = Buffer(device, kind, bytes);
  return true;
}

}  // namespace

void Uploader::upload(Texture& target, const std::function<void(cv::Mat&)>& fill) {
  const TextureView& view = target.view();
  const FormatTraits& traits = traitsOf(view.format);
  stage(transferSize({view.format, view.size}), [&](const Buffer& buffer) {
    cv::Mat texels(view.size, traits.matType, buffer.mapped());
    fill(texels);
    device_->beforeTransfer();
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer.id());
    glTextureSubImage2D(view.id, 0, 0, 0, view.size.width, view.size.height, traits.pixelFormat, traits.pixelType,
                        nullptr);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  });
}

void Uploader::stage(std::size_t bytes, const std::function<void(const Buffer&)>& use) {
  StagingBuffer& staging = ring_[next_];
  next_ = (next_ + 1) % ring_.size();
  staging.copied.wait();
  reserve(*device_, staging.buffer, Buffer::Kind::MappedForWriting, bytes);
  use(staging.buffer);
  staging.copied = Fence(*device_);
  glFlush();  // The copy runs while the host issues the passes.
}

void Readback::makeRoom(std::size_t bytes) { reserve(*device_, buffer_, Buffer::Kind::MappedForReading, bytes); }

void Readback::start(const TextureView& source, const cv::Rect& region) {
  const FormatTraits& traits = traitsOf(source.format);
  const std::size_t bytes = transferSize({source.format, region.size(), source.layers});
  if (bytes > std::numeric_limits<GLsizei>::max()) {
    fail(ErrorKind::Argument, "a texture of {} MB cannot be read at once; the limit is 2 GB", bytes / 1'000'000);
  }
  makeRoom(bytes);
  const int layers = std::max(source.layers, 1);
  device_->beforeTransfer();
  glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer_.id());
  glGetTextureSubImage(source.id, 0, region.x, region.y, 0, region.width, region.height, layers, traits.pixelFormat,
                       traits.pixelType, static_cast<GLsizei>(bytes), nullptr);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  copied_ = Fence(*device_);
  glFlush();
  checkGl("reading a texture");
  device_->countReadBack(bytes);
  texels_ = cv::Mat(region.height * layers, region.width, traits.matType, buffer_.mapped());
}

cv::Mat Readback::finish() {
  copied_.wait();
  return texels_;
}

AppendList::AppendList(Device& device)
    : device_(&device), counter_(device, Buffer::Kind::Device, sizeof(std::uint32_t)) {}

void AppendList::open(std::size_t capacity) {
  if (open_) close();  // An exception cut the last round short.
  done_.wait();
  std::ranges::fill(written(), kEnd);
  if (reserve(*device_, entries_, Buffer::Kind::MappedForReading,
              std::clamp<std::size_t>(capacity, 1, kMaxEntries) * sizeof(Entry))) {
    std::memset(entries_.mapped(), 0xFF, entries_.size());
  }
  counter_.zero();
  open_ = true;
}

void AppendList::close() {
  open_ = false;
  done_ = Fence::afterStores(*device_);
  glFlush();
  checkGl("running a frame's passes");
}

std::span<const AppendList::Entry> AppendList::read() {
  done_.wait();
  return requireWhole(written());
}

std::span<AppendList::Entry> AppendList::upToEnd(std::span<Entry> all) {
  return {all.begin(), std::ranges::find(all, kEnd.key, &Entry::key)};
}

std::span<const AppendList::Entry> AppendList::requireWhole(std::span<const Entry> entries) {
  if (entries.size() == kMaxEntries)
    fail(ErrorKind::Argument, "a frame has {} results or more; raise the threshold, the minimum size or the stride",
         kMaxEntries);
  return entries;
}

std::span<AppendList::Entry> AppendList::written() const {
  return upToEnd({reinterpret_cast<Entry*>(entries_.mapped()), entries_.size() / sizeof(Entry)});
}

}  // namespace fragsight::engine
