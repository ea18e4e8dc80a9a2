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

/// `order` has the file's sample for each channel of the result.
cv::Mat readTiffSamples(TIFF* tiff, cv::Size size, int depth, const std::vector<int>& order) {
  const int samples = tiffField(tiff, TIFFTAG_SAMPLESPERPIXEL);
  if (samples <= std::ranges::max(order) || samples > CV_CN_MAX) failToDecodeTiff();
  std::vector<cv::Mat> planes;
  const bool separate = tiffField(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const cv::Mat all = separate ? cv::Mat() : readTiffPlane(tiff, size, CV_MAKETYPE(depth, samples), 0);
  for (const int sample : order) {
    cv::Mat& plane = planes.emplace_back();
    if (separate) {
      plane = readTiffPlane(tiff, size, depth, sample);
    } else {
      cv::extractChannel(all, plane, sample);
    }
  }
  cv::Mat image;
  cv::merge(planes, image);
  return image;
}

/// OpenCV writes floats in this encoding, which libtiff turns into CIE XYZ. For 8 bits it has its own tone map.
cv::Mat readLogLuvTiff(TIFF* tiff, cv::Size size) {
  TIFFSetField(tiff, TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);
  cv::Mat image;
  cv::cvtColor(readTiffPlane(tiff, size, CV_32FC3, 0), image, cv::COLOR_XYZ2BGR);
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

StoredImage decodeTiff(const FileBytes& file, const Admit& admit, Alpha alpha) {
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
  const int orientation = tiffField(tiff, TIFFTAG_ORIENTATION);
  if (alpha == Alpha::Keep && photometric == PHOTOMETRIC_LOGLUV) return {readLogLuvTiff(tiff, size), orientation};
  const int colours = grey ? 1 : 3;
  const bool plain = photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_RGB;
  if (alpha == Alpha::Keep && plain && tiffField(tiff, TIFFTAG_SAMPLESPERPIXEL) == colours + 1 &&
      (depth >= 0 || tiffField(tiff, TIFFTAG_BITSPERSAMPLE) == 8)) {
    return {readTiffSamples(tiff, size, std::max(depth, CV_8U), {colours - 1, colours / 2, 0, colours}), orientation};
  }
  const cv::Mat image = depth < 0 ? readTiffAsRgba(tiff, size, grey)
                                  : readTiffSamples(tiff, size, depth, grey ? std::vector{0} : std::vector{2, 1, 0});
  if (depth == CV_16U && photometric == PHOTOMETRIC_MINISWHITE) cv::bitwise_not(image, image);
  return {image, orientation};
}

}  // namespace fragsight::media
