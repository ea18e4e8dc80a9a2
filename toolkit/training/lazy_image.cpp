#include <fragsight/training.hpp>

#include "engine/fail.hpp"
#include "passes/core/frame_texture.hpp"
#include "toolkit/media/codecs.hpp"

namespace fragsight {

LazyImage::LazyImage(cv::Mat pixels) {
  checkImage(pixels);
  read_ = [pixels = std::move(pixels)] { return pixels; };
}

LazyImage::LazyImage(const std::filesystem::path& file)
    : name_(file), read_([file] { return media::readImage(file); }) {}

LazyImage::LazyImage(std::string name, std::function<cv::Mat()> read) : name_(std::move(name)), read_(std::move(read)) {
  if (!read_) fail(ErrorKind::Argument, "the image '{}' needs a function that reads it", name_);
}

cv::Mat LazyImage::read() const {
  try {
    cv::Mat pixels = read_();
    checkImage(pixels);
    return pixels;
  } catch (const Error& error) {
    if (name_.empty()) throw;
    fail(error.kind(), "{}: {}", name_, error.what());
  }
}

}  // namespace fragsight
