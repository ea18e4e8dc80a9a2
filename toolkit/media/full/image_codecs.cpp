#include <algorithm>
#include <opencv2/imgcodecs.hpp>

#include "engine/fail.hpp"
#include "toolkit/media/full/decoders.hpp"

namespace fragsight::media {

const char* codecSummary() { return "JPEG, PNG, HEIC, AVIF, TIFF, WebP, GIF, BMP, PNM and JPEG 2000, and video"; }

void failAsTooLargeForAnyOption() {
  fail(ErrorKind::File, "it is past the limit of 1,000 megapixels or a million pixels a side, which no option raises");
}

void admitSize(const Admit& admit, std::int64_t width, std::int64_t height) {
  // These are OpenCV's limits.
  constexpr std::int64_t kMaxSide = 1 << 20;
  constexpr std::int64_t kMaxArea = 1 << 30;
  if (std::max(width, height) > kMaxSide || width * height > kMaxArea) failAsTooLargeForAnyOption();
  admit({static_cast<int>(width), static_cast<int>(height)});
}

StoredImage decodeStored(const FileBytes& file, const Admit& admit, Alpha alpha) {
  for (const auto decode : {decodeJpeg, decodeHeif}) {
    if (StoredImage image = decode(file, admit); !image.pixels.empty()) return image;
  }
  for (const auto decode : {decodeTiff, decodeWithOpenCv}) {
    if (StoredImage image = decode(file, admit, alpha); !image.pixels.empty()) return image;
  }
  return decodeWithStb(file.text(), admit, alpha);  // For GIF.
}

std::vector<uchar> encodeImage(const cv::Mat& image, bool png) {
  std::vector<uchar> bytes;
  try {
    cv::imencode(png ? ".png" : ".jpg", image, bytes);
  } catch (const cv::Exception&) {
    bytes.clear();
  }
  return bytes;
}

}  // namespace fragsight::media
