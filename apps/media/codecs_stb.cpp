#include <libexif/exif-data.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <memory>
#include <opencv2/imgproc.hpp>

#include "apps/media/codecs.hpp"
#include "engine/fail.hpp"

namespace fragsight::media {
namespace {

[[noreturn]] void noVideo() {
  fail(ErrorKind::File, "the lean build has no video or cameras; give it a folder of frames, or use the full build");
}

int exifOrientation(const std::filesystem::path& path) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(exif_data_new_from_file(path.c_str()),
                                                                   exif_data_unref);
  const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  return entry != nullptr && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get())) : 1;
}

/// Orientations 2 to 4 are flips, and 5 to 8 are 1 to 4 after a transposition.
cv::Mat upright(cv::Mat image, int orientation) {
  if (orientation < 2 || orientation > 8) return image;
  if (orientation > 4) image = image.t();
  constexpr std::array kFlipCodes{1, -1, 0};
  if (orientation != 5) cv::flip(image, image, kFlipCodes[(orientation - 2) % 4]);
  return image;
}

}  // namespace

const char* codecSummary() { return "JPEG, PNG, BMP and PNM, through stb (the lean build)"; }

cv::Mat decodeImage(const std::filesystem::path& path, const Admit& admit) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  cv::Size size;
  int channels = 0;
  if (!file || stbi_info_from_file(file.get(), &size.width, &size.height, &channels) == 0) return {};
  admit({size.width, std::abs(size.height)});  // That of a top-down BMP is negative.
  const bool pnm = std::ungetc(std::getc(file.get()), file.get()) == 'P';
  // stb would leave the missing pixels unset.
  if (pnm && std::filesystem::file_size(path) < static_cast<std::uintmax_t>(size.area()) * channels) return {};
  // stb takes the wrong byte of each value, and overruns its buffer when asked for other channels.
  if (pnm && stbi_is_16_bit_from_file(file.get()) != 0)
    fail(ErrorKind::File, "the lean build cannot read 16-bit PNM; convert it to PNG, or use the full build");
  const int wanted = channels < 3 ? 1 : 4;  // JPEG's colour conversion is vectorised only for four.
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_file(file.get(), &size.width, &size.height, &channels, wanted), stbi_image_free);
  if (!pixels) return {};
  const cv::Mat decoded(size, CV_8UC(wanted), pixels.get());
  cv::Mat image;
  wanted == 1 ? decoded.copyTo(image) : cv::cvtColor(decoded, image, cv::COLOR_RGBA2BGR);
  return upright(image, exifOrientation(path));
}

std::vector<uchar> encodeImage(const cv::Mat& image, bool png) {
  cv::Mat rgb;
  cv::cvtColor(image, rgb, cv::COLOR_BGR2RGB);
  std::vector<uchar> bytes;
  const auto append = [](void* target, void* data, int size) {
    std::copy_n(static_cast<const uchar*>(data), size, std::back_inserter(*static_cast<std::vector<uchar>*>(target)));
  };
  png ? stbi_write_png_to_func(append, &bytes, rgb.cols, rgb.rows, 3, rgb.data, rgb.cols * 3)
      : stbi_write_jpg_to_func(append, &bytes, rgb.cols, rgb.rows, 3, rgb.data, 95);
  return bytes;
}

Video openVideo(const std::filesystem::path& /*path*/) { noVideo(); }
Video openCamera(int /*index*/, const CameraMode& /*mode*/) { noVideo(); }
VideoSink createMp4(const std::filesystem::path& /*path*/, cv::Size /*size*/, double /*framesPerSecond*/) { noVideo(); }

}  // namespace fragsight::media
