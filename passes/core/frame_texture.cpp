#include "passes/core/frame_texture.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <opencv2/core/check.hpp>
#include <opencv2/core/hal/intrin.hpp>
#include <opencv2/core/utility.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"
#include "engine/texel_copy.hpp"
#include "passes/core/frame.hpp"

namespace fragsight {
namespace {

void checkSize(cv::Size size) {
  constexpr int kMaxSide = 1'000'000;
  if (static_cast<double>(size.width) * size.height > engine::kMaxPixelsEver ||
      std::max(size.width, size.height) > kMaxSide) {
    fail(ErrorKind::Argument, "the image is {}x{}; the limit is {:g} megapixels and {} pixels a side, so reduce it",
         size.width, size.height, engine::kMaxPixelsEver / 1e6, kMaxSide);
  }
}

/// The pixels that one group of unpack_kernel.glsl takes.
constexpr int kUnpackedByGroup = 1024;

/// Writes past the caches, which spares reading the target, and the GPU's fetching it from a core.
void streamBytes(const uchar* source, uchar* target, std::size_t count) {
  constexpr std::size_t kLine = 64;
  // The processor's own prefetching stops at the end of each page.
  constexpr std::size_t kAhead = 4096;
  std::size_t done = std::min(count, -reinterpret_cast<std::uintptr_t>(target) % kLine);
  std::memcpy(target, source, done);
  for (; done + kLine <= count; done += kLine) {
    __builtin_prefetch(source + std::min(done + kAhead, count), 0, 2);
    for (std::size_t i = 0; i < kLine; i += 16)
      cv::v_store_aligned_nocache(target + done + i, cv::v_load(source + done + i));
  }
  std::memcpy(target + done, source + done, count - done);
}

/// One core's copy would be a quarter of a 1080p frame's whole time.
void copyOnThreads(const cv::Mat& image, cv::Mat& copy) {
  const std::size_t rowBytes = image.cols * image.elemSize();
  const auto copyRows = [&](const cv::Range& rows) {
    const int together = image.isContinuous() ? rows.size() : 1;
    for (int y = rows.start; y < rows.end; y += together) streamBytes(image.ptr(y), copy.ptr(y), together * rowBytes);
    std::atomic_thread_fence(std::memory_order_seq_cst);  // Nothing less orders such writes.
  };
  constexpr std::size_t kBandBytes = 250'000;
  const std::size_t bands = std::clamp<std::size_t>(image.rows * rowBytes / kBandBytes, 1, 8);
  cv::parallel_for_({0, image.rows}, copyRows, static_cast<double>(bands));
}

void convert(const cv::Mat& image, cv::Mat& pixels) {
  if (image.channels() == 1 && pixels.channels() == 4) {
    cv::cvtColor(image, pixels, cv::COLOR_GRAY2RGBA);
  } else if (image.channels() == 1) {
    copyOnThreads(image, pixels);
  } else if (pixels.channels() == 1) {
    cv::cvtColor(image, pixels, cv::COLOR_BGR2GRAY);
  } else {
    cv::cvtColor(image, pixels, image.channels() == 3 ? cv::COLOR_BGR2RGBA : cv::COLOR_BGRA2RGBA);
  }
}

}  // namespace

void checkShape(const cv::Mat& image) {
  if (image.empty()) fail(ErrorKind::Argument, "the image is empty; check that it was read");
  if (image.dims != 2) fail(ErrorKind::Argument, "the image has {} dimensions; give it rows and columns", image.dims);
  checkSize(image.size());
}

void checkImage(const cv::Mat& image) {
  checkShape(image);
  if (image.type() != CV_8UC1 && image.type() != CV_8UC3 && image.type() != CV_8UC4) {
    fail(ErrorKind::Argument, "the image is {}; convert it to 8-bit grey, BGR or BGRA", cv::typeToString(image.type()));
  }
}

double checkPixelLimit(const engine::Device& device, std::span<const cv::Mat> images) {
  double total = 0;
  for (const cv::Mat& image : images) total += static_cast<double>(image.total());
  if (const double most = device.maxPixels(); total > most) {
    fail(ErrorKind::Argument, "{} {:g} megapixels{}; the limit is {:g} megapixels, so {}",
         images.size() == 1 ? "the image has" : "the images have", total / 1e6, images.size() == 1 ? "" : " together",
         most / 1e6, images.size() == 1 ? "reduce it" : "give fewer at a time");
  }
  return total;
}

void writeGrey(const cv::Mat& image, cv::Mat& grey) { convert(image, grey); }

void checkTexture(const TextureView& texture) {
  engine::checkView(texture);
  const engine::FormatTraits& traits = engine::traitsOf(texture.format);
  if (texture.layers != 0 || traits.component != engine::Component::Float || CV_MAT_CN(traits.matType) == 2) {
    fail(ErrorKind::Argument,
         "texture {} is not a picture; use GL_R8, GL_R16, GL_R32F, GL_RGB8, GL_RGBA8, GL_SRGB8, GL_SRGB8_ALPHA8, "
         "GL_RGBA16F or GL_RGBA32F",
         texture.id);
  }
  checkSize(texture.size);
}

void checkFrame(const Frame& frame) {
  const FrameData& data = dataOf(frame);
  if (data.texture) return checkTexture(*data.texture);
  if (data.use != FrameData::Use::Prepared) checkImage(data.image);
}

FrameUploader::FrameUploader(engine::Workspace& workspace, int depth, std::string name)
    : workspace_(&workspace),
      name_(std::move(name)),
      uploader_(workspace.device(), depth),
      storedValues_(workspace.device()) {
  for (const int channels : {1, 3, 4}) {
    unpackers_.try_emplace(channels, workspace, "upload", "common/unpack_kernel.glsl",
                           engine::Defines().set("CHANNELS", channels).set("GROUP_PIXELS", kUnpackedByGroup));
  }
}

FrameTexture FrameUploader::textureOf(const TextureView& texture) {
  const bool srgb = texture.format == Format::SRGB8 || texture.format == Format::SRGBA8;
  return {srgb ? engine::copyAsUnorm(texture, storedValues_) : texture, texture.size};
}

FrameTexture FrameUploader::textureOf(const Frame& frame, bool keepColour) {
  FrameData& data = dataOf(frame);
  if (data.texture) return textureOf(*data.texture);
  if (data.use != FrameData::Use::Shared) return upload(data.image, keepColour);
  std::shared_ptr<const engine::Texture> texture = data.uploadOn(workspace_->device());
  if (!texture) {
    texture = uploadShared(data.image);
    const std::scoped_lock lock(data.mutex);
    data.uploads.push_back({workspace_->context(), texture});
  }
  workspace_->alias(name_, texture);
  return {texture->view(), data.size};
}

std::shared_ptr<const engine::Texture> FrameUploader::uploadShared(const cv::Mat& image) {
  const Format bytes = image.channels() == 1 ? Format::R8 : Format::RGBA8;
  const engine::TextureShape shape = shapeFor({&image, 1}, image.depth() == CV_32F ? Format::RGBA32F : bytes);
  const auto isFree = [](const std::shared_ptr<engine::Texture>& texture) { return texture.use_count() == 1; };
  const auto free = std::ranges::find_if(pool_, isFree);
  auto texture =
      free != pool_.end() ? *free : pool_.emplace_back(std::make_shared<engine::Texture>(workspace_->device()));
  // After a program has held many frames at once, their memory goes back.
  constexpr std::ptrdiff_t kMaxSpare = 4;
  if (std::ranges::count_if(pool_, isFree) > kMaxSpare) std::erase_if(pool_, isFree);
  send({&image, 1}, texture->reshape(shape));
  return texture;
}

FrameTexture FrameUploader::upload(const cv::Mat& image, bool keepColour) {
  return {upload(std::span(&image, 1), keepColour), image.size()};
}

TextureView FrameUploader::upload(std::span<const cv::Mat> images, bool keepColour) {
  const bool colour = std::ranges::any_of(images, [](const cv::Mat& image) { return image.channels() > 1; });
  engine::Texture& texture =
      workspace_->texture(name_, shapeFor(images, keepColour && colour ? Format::RGBA8 : Format::R8));
  send(images, texture);
  return texture.view();
}

TextureView FrameUploader::upload(std::span<const cv::Mat> images, Format format, const Fill& fill) {
  engine::Texture& texture = workspace_->texture(name_, shapeFor(images, format));
  send(images, texture, fill);
  return texture.view();
}

void FrameUploader::send(std::span<const cv::Mat> images, engine::Texture& texture) {
  // Within the storage block and the number of groups that every device allows.
  constexpr std::size_t kMaxUnpacked = 1 << 25;
  const cv::Mat& first = images.front();
  const bool keepsChannels = isColour(texture.view().format) == (first.channels() > 1);
  if (workspace_->usesKernels() && images.size() == 1 && first.total() <= kMaxUnpacked && first.depth() == CV_8U &&
      keepsChannels)
    return unpack(first, texture);
  send(images, texture, convert);
}

void FrameUploader::unpack(const cv::Mat& image, engine::Texture& texture) {
  const int groups = divideUp(texture.size().area(), kUnpackedByGroup);
  const std::size_t bytes = image.elemSize() * kUnpackedByGroup * groups;
  uploader_.stage(bytes, [&](const engine::Buffer& buffer) {
    cv::Mat staged(image.size(), image.type(), buffer.mapped());
    copyOnThreads(image, staged);
    unpackers_.at(image.channels()).run(texture, {groups, 1}, {{"Pixels", engine::BufferRange{buffer.id(), 0, bytes}}});
  });
}

engine::TextureShape FrameUploader::shapeFor(std::span<const cv::Mat> images, Format format) const {
  const double total = checkPixelLimit(workspace_->device(), images);
  const int limit = workspace_->device().limits().textureSize;
  const bool asItStands = images.size() == 1 && std::max(images[0].cols, images[0].rows) <= limit;
  const cv::Size size = asItStands ? images[0].size() : cv::Size(limit, divideUp(static_cast<int>(total), limit));
  return {format, size};
}

void FrameUploader::send(std::span<const cv::Mat> images, engine::Texture& texture, const Fill& fill) {
  const engine::PassTimer::Span span(workspace_->timer(), "upload");
  uploader_.upload(texture, [&](cv::Mat& texels) {
    uchar* next = texels.data;
    for (const cv::Mat& image : images) {
      cv::Mat pixels(image.size(), texels.type(), next);
      fill(image, pixels);
      next += image.total() * texels.elemSize();
    }
  });
}

}  // namespace fragsight
