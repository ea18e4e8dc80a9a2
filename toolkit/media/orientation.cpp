#include "toolkit/media/orientation.hpp"

#include <libexif/exif-data.h>

#include <algorithm>
#include <array>
#include <memory>
#include <opencv2/core.hpp>
#include <string>

// The EXIF block is looked for here, since no decoder at hand always finds it. stb never looks, OpenCV 4.6 takes a
// JPEG's first APP1 segment whatever it holds, and libexif's loader gives up at a segment that it does not know.
namespace fragsight::media {
namespace {

constexpr std::string_view kExifHeader("Exif\0\0", 6);

const unsigned char* unsignedBytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

std::string_view after(std::string_view bytes, std::size_t count) {
  return bytes.substr(std::min(count, bytes.size()));
}

std::string_view exifSegment(std::string_view rest) {
  constexpr char kApp1 = '\xE1';
  constexpr char kStartOfScan = '\xDA';
  while (true) {
    // Stray bytes and fill bytes may come before a marker.
    rest = after(rest, rest.find_first_not_of('\xFF', rest.find('\xFF')));
    if (rest.size() < 3 || rest[0] == kStartOfScan) return {};
    const std::size_t length = exif_get_short(unsignedBytes(rest) + 1, EXIF_BYTE_ORDER_MOTOROLA);
    if (rest[0] == kApp1 && rest.substr(3).starts_with("Exif")) return after(rest.substr(1, length), 8);
    rest = after(rest, 1 + length);
  }
}

std::string_view pngExifChunk(std::string_view rest) {
  while (rest.size() >= 8) {
    const std::size_t length = exif_get_long(unsignedBytes(rest), EXIF_BYTE_ORDER_MOTOROLA);
    if (rest.substr(4, 4) == "eXIf") return rest.substr(8, length);
    rest = after(rest, 12 + length);
  }
  return {};
}

std::string_view riffExifChunk(std::string_view rest) {
  while (rest.size() >= 8) {
    const std::size_t length = exif_get_long(unsignedBytes(rest) + 4, EXIF_BYTE_ORDER_INTEL);
    if (rest.starts_with("EXIF")) return rest.substr(8, length);
    rest = after(rest, 8 + length + length % 2);
  }
  return {};
}

std::string_view exifBlock(std::string_view file) {
  if (file.starts_with("\xFF\xD8")) return exifSegment(after(file, 2));
  if (file.starts_with("\x89PNG")) return pngExifChunk(after(file, 8));
  return file.starts_with("RIFF") ? riffExifChunk(after(file, 12)) : std::string_view();
}

}  // namespace

int exifOrientation(std::string_view file) {
  constexpr std::size_t kMostThatLibexifReads = 1 << 16;
  const std::string_view found = exifBlock(file).substr(0, kMostThatLibexifReads);
  if (found.empty()) return 1;
  // libexif needs JPEG's header, which some writers copy into the other formats and some do not.
  const std::string block = std::string(found.starts_with(kExifHeader) ? "" : kExifHeader).append(found);
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(exif_data_new(), exif_data_unref);
  if (!exif) throw std::bad_alloc();
  exif_data_unset_option(exif.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);  // It would make up the missing tags.
  exif_data_load_data(exif.get(), unsignedBytes(block), block.size());
  const ExifEntry* entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->size < 2) return 1;
  const ExifByteOrder order = exif_data_get_byte_order(exif.get());
  return entry->format == EXIF_FORMAT_LONG ? static_cast<int>(exif_get_long(entry->data, order))
                                           : exif_get_short(entry->data, order);
}

cv::Mat upright(cv::Mat image, int orientation) {
  if (orientation < 2 || orientation > 8) return image;
  // Orientations 2 to 4 are flips, and 5 to 8 are 1 to 4 after a transposition.
  if (orientation > 4) image = image.t();
  constexpr std::array kFlipCodes{1, -1, 0};
  if (orientation != 5) cv::flip(image, image, kFlipCodes[(orientation - 2) % 4]);
  return image;
}

}  // namespace fragsight::media
