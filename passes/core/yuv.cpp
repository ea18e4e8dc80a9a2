#include "passes/core/yuv.hpp"

#include <opencv2/imgproc.hpp>
#include <optional>

namespace fragsight {
namespace {

/// The shares of red and of blue in luma.
std::optional<cv::Vec2f> weightsOf(int matrix) {
  if (matrix == YuvColour::kBt709) return cv::Vec2f(0.2126F, 0.0722F);
  if (matrix == 4) return cv::Vec2f(0.30F, 0.11F);  // FCC.
  if (matrix == 5 || matrix == YuvColour::kBt601) return cv::Vec2f(0.299F, 0.114F);
  if (matrix == 7) return cv::Vec2f(0.212F, 0.087F);    // SMPTE 240M.
  if (matrix == 9) return cv::Vec2f(0.2627F, 0.0593F);  // BT.2020.
  return std::nullopt;
}

}  // namespace

bool YuvColour::isPlain() const { return weightsOf(matrix).has_value(); }

cv::Matx34f YuvColour::toGrey() const {
  const float gain = fullRange ? 1 : 255.F / 219;
  const float offset = fullRange ? 0 : -16 * gain;
  return {gain, 0, 0, offset, gain, 0, 0, offset, gain, 0, 0, offset};
}

cv::Matx34f YuvColour::toRgb() const {
  const cv::Vec2f weights = weightsOf(matrix).value();
  const float green = 1 - weights[0] - weights[1];
  const float gain = fullRange ? 2 : 2 * 255.F / 224;
  const float toRed = gain * (1 - weights[0]);
  const float toBlue = gain * (1 - weights[1]);
  const cv::Matx32f ofChroma(0, toRed, -toBlue * weights[1] / green, -toRed * weights[0] / green, toBlue, 0);
  return toGrey() + ofChroma * cv::Matx<float, 2, 4>(0, 1, 0, -128, 0, 0, 1, -128);
}

cv::Matx34f YuvColour::fromBgr() const {
  const cv::Matx34f forward = toRgb();
  const cv::Matx34f rgbLessOffsets(0, 0, 1, -forward(0, 3), 0, 1, 0, -forward(1, 3), 1, 0, 0, -forward(2, 3));
  return forward.get_minor<3, 3>(0, 0).inv() * rgbLessOffsets;
}

YuvImage YuvImage::allocate(cv::Size size, const YuvColour& colour) {
  YuvImage image{size, colour};
  image.bytes.create(image.storedSize(), CV_8U);
  return image;
}

YuvImage yuvOf(const cv::Mat& bgr, const YuvColour& colour) {
  YuvImage image = YuvImage::allocate(bgr.size(), colour);
  cv::Mat yuv;
  cv::transform(bgr, yuv, colour.fromBgr());
  const cv::Size padding = image.evenSize() - image.size;
  if (padding != cv::Size()) cv::copyMakeBorder(yuv, yuv, 0, padding.height, 0, padding.width, cv::BORDER_REPLICATE);
  cv::extractChannel(yuv, image.luma(), 0);
  cv::resize(yuv, yuv, yuv.size() / 2, 0, 0, cv::INTER_AREA);
  cv::mixChannels(yuv, image.chroma(), std::vector{1, 0, 2, 1});
  return image;
}

cv::Mat bgrOf(const YuvImage& image) {
  cv::Mat chroma;
  cv::resize(image.chroma(), chroma, image.evenSize(), 0, 0, cv::INTER_NEAREST);
  cv::Mat colours;
  cv::merge(std::vector{image.luma(), chroma}, colours);
  cv::transform(colours, colours, cv::Matx33f(0, 0, 1, 0, 1, 0, 1, 0, 0) * image.colour.toRgb());
  return colours(cv::Rect({}, image.size));
}

cv::Mat greyOfLuma(const cv::Mat& luma, const YuvColour& colour) {
  const cv::Matx34f toGrey = colour.toGrey();
  cv::Mat grey;
  luma.convertTo(grey, CV_8U, toGrey(0, 0), toGrey(0, 3));
  return grey;
}

}  // namespace fragsight
