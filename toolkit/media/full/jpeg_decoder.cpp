// Through libjpeg itself, since OpenCV does not pass on its warning that the pixels ran out.

#include <cstdio>  // jpeglib.h needs it first.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <algorithm>
#include <array>
#include <memory>
#include <opencv2/imgproc.hpp>
#include <span>

#include "toolkit/media/full/decoders.hpp"
#include "toolkit/media/orientation.hpp"

namespace fragsight::media {
namespace {

struct JpegReport : jpeg_error_mgr {
  bool reachedEnd = false;  ///< Of the file. libjpeg also reads ahead, so this alone is no fault.

  static JpegReport& of(j_common_ptr jpeg) { return *static_cast<JpegReport*>(jpeg->err); }

  [[noreturn]] static void stop(j_common_ptr jpeg) {
    if (of(jpeg).reachedEnd) failAsCutShort();
    std::array<char, JMSG_LENGTH_MAX> message{};
    jpeg->err->format_message(jpeg, message.data());
    failAsDamaged(message.data());
  }

  static void note(j_common_ptr common, int /*level*/) {
    const auto& jpeg = *reinterpret_cast<j_decompress_ptr>(common);
    JpegReport& report = of(common);
    report.reachedEnd |= report.msg_code == JWRN_JPEG_EOF;
    if (report.msg_code != JWRN_HIT_MARKER) return;
    // The picture goes on after a restart marker, and some cameras end every file a few blocks early.
    const bool restarts = jpeg.unread_marker >= JPEG_RST0 && jpeg.unread_marker < JPEG_RST0 + 8;
    if (report.reachedEnd || (!restarts && jpeg.input_iMCU_row + 1 < jpeg.total_iMCU_rows)) failAsCutShort();
  }
};

bool hasAllScans(const jpeg_decompress_struct& jpeg) {
  const auto exact = [](const auto& bitsToCome) { return std::ranges::count(bitsToCome, 0) == DCTSIZE2; };
  const auto begun = [](const jpeg_component_info& component) { return component.quant_table != nullptr; };
  return jpeg.progressive_mode != 0 ? std::ranges::all_of(std::span(jpeg.coef_bits, jpeg.num_components), exact)
                                    : std::ranges::all_of(std::span(jpeg.comp_info, jpeg.num_components), begun);
}

/// Stops after the last scan that the picture needs, since anything may follow it.
void readScans(jpeg_decompress_struct& jpeg, const JpegReport& report) {
  int status = 0;
  do {
    status = jpeg_consume_input(&jpeg);
  } while (status != JPEG_REACHED_EOI && (status != JPEG_SCAN_COMPLETED || !hasAllScans(jpeg)));
  if (report.reachedEnd && !hasAllScans(jpeg)) failAsCutShort();
  jpeg_start_output(&jpeg, jpeg.input_scan_number);
}

/// JPEG stores its inks inverted. The rounding is OpenCV's.
cv::Mat bgrOfInks(const cv::Mat& inks) {
  cv::Mat image(inks.size(), CV_8UC3);
  std::ranges::transform(
      std::span(inks.ptr<cv::Vec4b>(), inks.total()), image.ptr<cv::Vec3b>(), [](const cv::Vec4b& cmyk) {
        const auto light = [&](int ink) { return static_cast<uchar>(cmyk[3] - ((255 - cmyk[ink]) * cmyk[3] >> 8)); };
        return cv::Vec3b(light(2), light(1), light(0));
      });
  return image;
}

}  // namespace

StoredImage decodeJpeg(const FileBytes& file, const Admit& admit) {
  if (!file.text().starts_with("\xFF\xD8\xFF")) return {};
  JpegReport report{};
  jpeg_decompress_struct jpeg{};
  jpeg.err = jpeg_std_error(&report);
  report.error_exit = JpegReport::stop;
  report.emit_message = JpegReport::note;
  const std::unique_ptr<jpeg_decompress_struct, decltype(&jpeg_destroy_decompress)> owner(&jpeg,
                                                                                          jpeg_destroy_decompress);
  jpeg_create_decompress(&jpeg);
  jpeg_mem_src(&jpeg, file.data(), file.size());
  jpeg_read_header(&jpeg, TRUE);
  admitSize(admit, jpeg.image_width, jpeg.image_height);

#ifdef JCS_EXTENSIONS  // Only libjpeg-turbo gives BGR.
  if (jpeg.num_components != 1 && jpeg.num_components != 4) jpeg.out_color_space = JCS_EXT_BGR;
#endif
  jpeg.buffered_image = jpeg_has_multiple_scans(&jpeg);
  jpeg_start_decompress(&jpeg);
  if (jpeg.buffered_image != 0) readScans(jpeg, report);
  cv::Mat image(static_cast<int>(jpeg.output_height), static_cast<int>(jpeg.output_width),
                CV_8UC(jpeg.output_components));
  for (int y = 0; y < image.rows; ++y) {
    JSAMPROW row = image.ptr(y);
    jpeg_read_scanlines(&jpeg, &row, 1);
  }
  // Arithmetic coding may leave out its last zeros, so there libjpeg gives no warning.
  if (report.reachedEnd && jpeg.arith_code != 0) failAsCutShort();
  if (jpeg.out_color_space == JCS_RGB) cv::cvtColor(image, image, cv::COLOR_RGB2BGR);
  return {image.channels() == 4 ? bgrOfInks(image) : image, exifOrientation(file.text())};
}

}  // namespace fragsight::media
