#include "passes/common/frame.hpp"

#include <algorithm>
#include <array>
#include <opencv2/core/check.hpp>
#include <opencv2/core/utility.hpp>
#include <opencv2/imgproc.hpp>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"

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

void convert(const cv::Mat& image, cv::Mat& pixels) {
  if (image.channels() == 1 && pixels.channels() == 4) {
    cv::cvtColor(image, pixels, cv::COLOR_GRAY2RGBA);
  } else if (image.channels() == 1) {
    // One core's copy is a quarter of a 1080p frame's whole time. cv::cvtColor splits its work itself.
    constexpr std::size_t kBandBytes = 250'000;
    const auto copyRows = [&](const cv::Range& rows) { image.rowRange(rows).copyTo(pixels.rowRange(rows)); };
    cv::parallel_for_({0, image.rows}, copyRows,
                      static_cast<double>(std::clamp<std::size_t>(image.total() / kBandBytes, 1, 8)));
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

Frame frameOf(const TextureView& texture) {
  engine::checkView(texture);
  constexpr std::array kPictures{Format::R8, Format::RGB8, Format::RGBA8, Format::R32F, Format::RGBA32F};
  if (texture.layers != 0 || std::ranges::find(kPictures, texture.format) == kPictures.end()) {
    fail(ErrorKind::Argument, "texture {} is not a picture; use GL_R8, GL_RGB8, GL_RGBA8, GL_R32F or GL_RGBA32F",
         texture.id);
  }
  checkSize(texture.size);
  return {texture, texture.size};
}

Frame FrameUploader::upload(const cv::Mat& image, bool keepColour) {
  return {upload(std::span(&image, 1), keepColour), image.size()};
}

TextureView FrameUploader::upload(std::span<const cv::Mat> images, bool keepColour) {
  const bool colour = std::ranges::any_of(images, [](const cv::Mat& image) { return image.channels() > 1; });
  return upload(images, keepColour && colour ? Format::RGBA8 : Format::R8, convert);
}

TextureView FrameUploader::upload(std::span<const cv::Mat> images, Format format,
                                  const std::function<void(const cv::Mat&, cv::Mat&)>& fill) {
  double total = 0;
  for (const cv::Mat& image : images) total += static_cast<double>(image.total());
  if (const double most = workspace_->device().maxPixels(); total > most) {
    fail(ErrorKind::Argument, "{} {:.0f} megapixels{}; the limit is {:g} megapixels, so {}",
         images.size() == 1 ? "the image has" : "the images have", total / 1e6, images.size() == 1 ? "" : " together",
         most / 1e6, images.size() == 1 ? "reduce it" : "give fewer at a time");
  }
  const int limit = workspace_->device().limits().textureSize;
  const bool asItStands = images.size() == 1 && std::max(images[0].cols, images[0].rows) <= limit;
  const cv::Size size = asItStands ? images[0].size() : cv::Size(limit, divideUp(static_cast<int>(total), limit));
  engine::Texture& texture = workspace_->texture("frame", {format, size});

  const engine::PassTimer::Span span(workspace_->timer(), "upload");
  uploader_.upload(texture, [&](cv::Mat& texels) {
    uchar* next = texels.data;
    for (const cv::Mat& image : images) {
      cv::Mat pixels(image.size(), texels.type(), next);
      fill(image, pixels);
      next += image.total() * texels.elemSize();
    }
  });
  return texture.view();
}

}  // namespace fragsight
