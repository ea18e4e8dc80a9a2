// Through libtiff itself, since OpenCV 4.6 turns each tile on its own, and misreads deep samples that lie in separate
// planes or count from white.

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <memory>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "toolkit/media/full/decoders.hpp"

namespace fragsight::media {
namespace {

template <typename Value = std::uint16_t>
Value tiffField(TIFF* tiff, std::uint32_t tag) {
  Value value = 0;
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

[[noreturn]] void failToDecodeTiff() { failAsDamaged("libtiff cannot read all of its pixels"); }

/// OpenCV's depth for samples of over 8 bits that fill whole words, or -1.
int deepSampleType(TIFF* tiff) {
  const int bits = tiffField(tiff, TIFFTAG_BITSPERSAMPLE);
  const int format = tiffField(tiff, TIFFTAG_SAMPLEFORMAT);
  const bool real = format == SAMPLEFORMAT_IEEEFP;
  if (bits == 16 && real) return CV_16F;
  if (bits == 16) return format == SAMPLEFORMAT_INT ? CV_16S : CV_16U;
  if (bits == 32) return real ? CV_32F : CV_32S;
  return bits == 64 && real ? CV_64F : -1;
}

/// Gives all the channels, or those of one plane where each has its own.
cv::Mat readTiffPlane(TIFF* tiff, cv::Size size, int type, int plane) {
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const auto side = [&](std::uint32_t tag) { return tiffField<std::uint32_t>(tiff, tag); };
  const cv::Size2l block =
      tiled ? cv::Size2l(side(TIFFTAG_TILEWIDTH), side(TIFFTAG_TILELENGTH))
            : cv::Size2l(size.width, std::min<std::int64_t>(side(TIFFTAG_ROWSPERSTRIP), size.height));
  // A tile may overhang the picture, but must not get round the limit on its size.
  constexpr int kOverhang = 4096;
  if (block.empty() || block.width > size.width + kOverhang || block.height > size.height + kOverhang)
    failToDecodeTiff();
  cv::Mat image(size, type);
  cv::Mat part(cv::Size(block), type);
  const auto bytes = static_cast<tmsize_t>(part.total() * part.elemSize());
  for (int y = 0; y < size.height; y += part.rows) {
    for (int x = 0; x < size.width; x += part.cols) {
      const tmsize_t read = tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, plane), part.data, bytes)
                                  : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, y, plane), part.data, bytes);
      if (read < 0) failToDecodeTiff();
      const cv::Rect place = cv::Rect({x, y}, part.size()) & cv::Rect({}, size);
      part(place - place.tl()).copyTo(image(place));
    }
  }
  return image;
}

cv::Mat readDeepTiff(TIFF* tiff, cv::Size size, int depth, int colours) {
  const int samples = tiffField(tiff, TIFFTAG_SAMPLESPERPIXEL);
  if (samples < colours || samples > CV_CN_MAX) failToDecodeTiff();
  std::vector<cv::Mat> planes(colours);
  const bool separate = tiffField(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const cv::Mat all = separate ? cv::Mat() : readTiffPlane(tiff, size, CV_MAKETYPE(depth, samples), 0);
  for (int colour = 0; colour < colours; ++colour) {
    cv::Mat& plane = planes[colours - 1 - colour];
    if (separate) {
      plane = readTiffPlane(tiff, size, depth, colour);
    } else {
      cv::extractChannel(all, plane, colour);
    }
  }
  cv::Mat image;
  cv::merge(planes, image);
  return image;
}

cv::Mat readTiffAsRgba(TIFF* tiff, cv::Size size, bool grey) {
  const cv::Mat rgba(size, CV_8UC4);
  // Asking for the file's own orientation leaves the pixels as they are stored.
  if (TIFFReadRGBAImageOriented(tiff, size.width, size.height, reinterpret_cast<std::uint32_t*>(rgba.data),
                                tiffField(tiff, TIFFTAG_ORIENTATION), 1) == 0)
    failToDecodeTiff();
  cv::Mat image;
  cv::cvtColor(rgba, image, grey ? cv::COLOR_RGBA2GRAY : cv::COLOR_RGBA2BGR);
  return image;
}

}  // namespace

StoredImage decodeTiff(const FileBytes& file, const Admit& admit) {
  // By default libtiff prints its complaints, even that a file is of another format.
  [[maybe_unused]] static const std::pair earlier(TIFFSetErrorHandler(nullptr), TIFFSetWarningHandler(nullptr));
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> owner(TIFFOpen(file.path().c_str(), "r"), TIFFClose);
  TIFF* tiff = owner.get();
  if (tiff == nullptr) return {};
  const int photometric = tiffField(tiff, TIFFTAG_PHOTOMETRIC);
  const bool grey = photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_MINISWHITE;
  const int depth = grey || photometric == PHOTOMETRIC_RGB ? deepSampleType(tiff) : -1;
  // OpenCV unpacks samples of 10 to 14 bits.
  if (std::array<char, 1024> reason{}; depth < 0 && TIFFRGBAImageOK(tiff, reason.data()) == 0) return {};

  const cv::Size2l size(tiffField<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH),
                        tiffField<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH));
  admitSize(admit, size.width, size.height);
  const cv::Mat image = depth < 0 ? readTiffAsRgba(tiff, size, grey) : readDeepTiff(tiff, size, depth, grey ? 1 : 3);
  if (depth == CV_16U && photometric == PHOTOMETRIC_MINISWHITE) cv::bitwise_not(image, image);
  return {image, tiffField(tiff, TIFFTAG_ORIENTATION)};
}

}  // namespace fragsight::media
