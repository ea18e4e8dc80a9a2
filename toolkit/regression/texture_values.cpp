#include "toolkit/regression/texture_values.hpp"

#include <array>
#include <opencv2/core.hpp>

namespace fragsight::regression {

Signedness signednessOf(Format format) { return format == Format::RGBA32I ? Signedness::Signed : Signedness::Unsigned; }

cv::Mat asDoubles(const cv::Mat& values, Signedness words) {
  cv::Mat doubles;
  values.convertTo(doubles, CV_64F);
  if (values.depth() == CV_32S && words == Signedness::Unsigned) {
    for (double& value : cv::Mat1d(doubles.reshape(1))) value += value < 0 ? 0x1p32 : 0;
  }
  return doubles;
}

cv::Mat pictureOf(const cv::Mat& values, Format format) {
  const bool floats = values.depth() == CV_32F;
  const cv::Mat numbers = values.depth() == CV_32S ? asDoubles(values, signednessOf(format)) : values;
  cv::Mat bytes;
  // Bounded first, since OpenCV makes 0 of whatever overflows an int.
  cv::min(numbers.reshape(1), floats ? 1 : 255, bytes);
  bytes.reshape(values.channels()).convertTo(bytes, CV_8U, floats ? 255 : 1);
  const int green = values.channels() == 1 ? 0 : 1;
  const int blue = values.channels() == 2 ? -1 : 2 * green;  // To mixChannels, -1 means zeros.
  const std::array fromTo{blue, 0, green, 1, 0, 2};
  cv::Mat picture(values.size(), CV_8UC3);
  cv::mixChannels(&bytes, 1, &picture, 1, fromTo.data(), 3);
  return picture;
}

}  // namespace fragsight::regression
