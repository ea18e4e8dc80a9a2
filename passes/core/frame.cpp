#include "passes/core/frame.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/device.hpp"
#include "passes/core/frame_texture.hpp"

namespace fragsight {

Frame::Frame(const cv::Mat& image, const FrameInfo& info) : data_(std::make_shared<FrameData>()) {
  checkShape(image);
  data_->size = image.size();
  data_->info = info;
  data_->image = image;
}

Frame::Frame(const TextureView& texture, const FrameInfo& info) : data_(std::make_shared<FrameData>()) {
  data_->size = texture.size;
  data_->info = info;
  data_->texture = texture;
}

cv::Size Frame::size() const { return data_->size; }
const FrameInfo& Frame::info() const { return data_->info; }

int FrameData::uploadCount() {
  const std::scoped_lock lock(mutex);
  return static_cast<int>(uploads.size());
}

std::shared_ptr<const engine::Texture> FrameData::uploadOn(const engine::Device& device) {
  const std::scoped_lock lock(mutex);
  for (const Upload& upload : uploads) {
    if (&deviceOf(upload.context) == &device) return upload.texture;
  }
  return nullptr;
}

FrameData& dataOf(const Frame& frame) { return *frame.data_; }

Frame exclusiveFrame(const cv::Mat& image, const FrameInfo& info) {
  Frame frame(image, info);
  dataOf(frame).use = FrameData::Use::Exclusive;
  return frame;
}

std::vector<Frame> exclusiveFrames(std::span<const cv::Mat> images) {
  std::vector<Frame> frames;
  frames.reserve(images.size());
  for (const cv::Mat& image : images) frames.push_back(exclusiveFrame(image));
  return frames;
}

Frame yuvFrame(const YuvImage& image, const FrameInfo& info) {
  Frame frame(TextureView{.size = image.size}, info);
  FrameData& data = dataOf(frame);
  data.texture.reset();
  data.yuv = image;
  data.use = FrameData::Use::Exclusive;
  return frame;
}

Frame preparedFrame(const Frame& frame, const cv::Mat& image) {
  Frame prepared(image, frame.info());
  dataOf(prepared).size = frame.size();
  dataOf(prepared).use = FrameData::Use::Prepared;
  return prepared;
}

Frame preparedAsGrey(const Frame& frame) {
  const cv::Mat& image = dataOf(frame).image;
  checkImage(image);
  if (image.channels() == 1) return frame;
  cv::Mat grey;
  cv::cvtColor(image, grey, cv::COLOR_BGR2GRAY);
  return preparedFrame(frame, grey);
}

}  // namespace fragsight
