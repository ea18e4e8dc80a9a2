#include "toolkit/media/full/display.hpp"

#include <opencv2/imgproc.hpp>

#include "engine/arithmetic.hpp"
#include "engine/fail.hpp"
#include "toolkit/media/full/tone_map.hpp"
#include "toolkit/media/orientation.hpp"

namespace fragsight::media {
namespace {

/// As EXIF numbers it. The matrix takes (x, y) to (ax + cy, bx + dy).
int orientationOfMatrix(const std::uint8_t* tag) {
  const auto* matrix = reinterpret_cast<const std::int32_t*>(tag);
  const auto [a, b, c, d] = std::array<std::int64_t, 4>{matrix[0], matrix[1], matrix[3], matrix[4]};
  constexpr std::array kUnturned{1, 2, 4, 3};
  constexpr std::array kTurned{5, 6, 8, 7};
  const auto signs = [](std::int64_t across, std::int64_t down) { return (across < 0 ? 1 : 0) + (down < 0 ? 2 : 0); };
  return std::abs(a) >= std::abs(b) ? kUnturned.at(signs(a, d)) : kTurned.at(signs(c, b));
}

/// Players keep the height. A ratio beyond any lens is a wrong tag.
cv::Size squared(cv::Size stored, AVRational aspect) {
  constexpr double kMaxAspect = 8;
  const double ratio = aspect.num > 0 && aspect.den > 0 ? av_q2d(aspect) : 1;
  if (ratio > kMaxAspect || ratio < 1 / kMaxAspect) return stored;
  return {std::max(cvRound(stored.width * ratio), std::min(stored.width, 1)), stored.height};
}

cv::Size turned(cv::Size size, int orientation) { return orientation > 4 ? cv::Size(size.height, size.width) : size; }

std::optional<HdrTransfer> hdrOf(const AVFrame& frame) {
  if (frame.color_trc == AVCOL_TRC_SMPTE2084) return HdrTransfer::Pq;
  return frame.color_trc == AVCOL_TRC_ARIB_STD_B67 ? std::optional(HdrTransfer::Hlg) : std::nullopt;
}

bool hasPlainPlanes(const AVFrame& frame) {
  const bool is420 =
      frame.format == AV_PIX_FMT_YUV420P || frame.format == AV_PIX_FMT_YUVJ420P || frame.format == AV_PIX_FMT_NV12;
  return is420 && !hdrOf(frame) && Display::colourOf(frame).isPlain();
}

cv::Mat planeOf(const AVFrame& frame, int plane, int type) {
  const int shrink = plane == 0 ? 1 : 2;
  return {divideUp(frame.height, shrink), divideUp(frame.width, shrink), type, frame.data[plane],
          static_cast<std::size_t>(frame.linesize[plane])};
}

}  // namespace

Display::Display(const AVStream& stream)
    : containerAspect_(stream.sample_aspect_ratio), codecAspect_(stream.codecpar->sample_aspect_ratio) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData* tag = av_packet_side_data_get(stream.codecpar->coded_side_data,
                                                        stream.codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  const std::uint8_t* matrix = tag != nullptr ? tag->data : nullptr;
#else
  const std::uint8_t* matrix = av_stream_get_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr);
#endif
  if (matrix != nullptr) orientation_ = orientationOfMatrix(matrix);
  containerTurns_ = orientation_ != 1;
}

void Display::noteOrientation(const AVFrame& frame) {
  const AVFrameSideData* tag = av_frame_get_side_data(&frame, AV_FRAME_DATA_DISPLAYMATRIX);
  if (tag != nullptr && !containerTurns_) orientation_ = orientationOfMatrix(tag->data);
}

AVRational Display::aspectOr(AVRational coded) const { return containerAspect_.num > 0 ? containerAspect_ : coded; }

cv::Size Display::shownSize(cv::Size stored) const {
  return turned(squared(stored, aspectOr(codecAspect_)), orientation_);
}

cv::Size Display::shownSize(const AVFrame& frame) const {
  return turned(squared({frame.width, frame.height}, aspectOr(frame.sample_aspect_ratio)), orientation_);
}

bool Display::needsNothing(const AVFrame& frame) const {
  return orientation_ == 1 && shownSize(frame).width == frame.width && !hdrOf(frame) && colourOf(frame).isPlain();
}

YuvColour Display::colourOf(const AVFrame& frame) {
  const bool jpeg = std::string_view(av_get_pix_fmt_name(static_cast<AVPixelFormat>(frame.format))).starts_with("yuvj");
  YuvColour colour{.fullRange = frame.color_range == AVCOL_RANGE_JPEG || jpeg};
  if (frame.colorspace != AVCOL_SPC_UNSPECIFIED && frame.colorspace != AVCOL_SPC_RESERVED)
    colour.matrix = frame.colorspace;
  // Cameras write 0 for these two as often as they leave them out.
  const auto stated = [](int code) { return code == YuvColour::kBt709 || code > AVCOL_PRI_RESERVED; };
  if (stated(frame.color_primaries)) colour.primaries = frame.color_primaries;
  if (stated(frame.color_trc)) colour.transfer = frame.color_trc;
  return colour;
}

cv::Mat Display::shaped(cv::Mat stored, const AVFrame& frame, int shrink) const {
  const int width = divideUp(squared({frame.width, frame.height}, aspectOr(frame.sample_aspect_ratio)).width, shrink);
  if (width != stored.cols) {
    cv::Mat stretched;
    cv::resize(stored, stretched, {width, stored.rows}, 0, 0, width > stored.cols ? cv::INTER_CUBIC : cv::INTER_AREA);
    stored = stretched;
  }
  // The decoder may still need its own planes.
  return orientation_ == 1 ? stored : upright(stored.clone(), orientation_);
}

YuvImage Display::planesOf(const AVFrame& frame) const {
  YuvImage image = YuvImage::allocate(shownSize(frame), colourOf(frame));
  const cv::Size padding = image.evenSize() - image.size;
  cv::copyMakeBorder(shaped(planeOf(frame, 0, CV_8U), frame), image.luma(), 0, padding.height, 0, padding.width,
                     cv::BORDER_REPLICATE);
  if (frame.format == AV_PIX_FMT_NV12) {
    shaped(planeOf(frame, 1, CV_8UC2), frame, 2).copyTo(image.chroma());
  } else {
    const std::array planes{shaped(planeOf(frame, 1, CV_8U), frame, 2), shaped(planeOf(frame, 2, CV_8U), frame, 2)};
    cv::merge(planes.data(), planes.size(), image.chroma());
  }
  return image;
}

cv::Mat Display::scaled(const AVFrame& frame, AVPixelFormat format, int type, bool fullRange, bool exact) {
  const auto [width, height] = std::pair(frame.width, frame.height);
  scaler_.reset(sws_getCachedContext(scaler_.release(), width, height, static_cast<AVPixelFormat>(frame.format), width,
                                     height, format, SWS_BICUBIC | (exact ? SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT : 0),
                                     nullptr, nullptr, nullptr));
  if (!scaler_) fail(ErrorKind::File, "its frames cannot be converted to BGR");
  const int* matrix = sws_getCoefficients(frame.colorspace);
  constexpr int kOne = 1 << 16;
  sws_setColorspaceDetails(scaler_.get(), matrix, fullRange ? 1 : 0, matrix, 1, 0, kOne, kOne);
  // The converter works in whole vectors, which reach past the end of a row.
  const cv::Mat padded(height + 1, roundUp(width, 16), type);
  const std::array<std::uint8_t*, 4> planes{padded.data};
  const std::array<int, 4> steps{static_cast<int>(padded.step)};
  sws_scale(scaler_.get(), frame.data, frame.linesize, 0, height, planes.data(), steps.data());
  return padded(cv::Rect(0, 0, width, height));
}

cv::Mat Display::bgrOf(const AVFrame& frame, bool exact) {
  const AVPixFmtDescriptor& format = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
  const bool fullRange = colourOf(frame).fullRange;
  if (const auto hdr = hdrOf(frame))
    return toneMapped(scaled(frame, AV_PIX_FMT_BGR48, CV_16UC3, fullRange, true), *hdr);
  if (format.nb_components > 2 || (format.flags & AV_PIX_FMT_FLAG_PAL) != 0)
    return scaled(frame, AV_PIX_FMT_BGR24, CV_8UC3, fullRange, exact);
  // Unlike colour, grey has the full range unless it says otherwise.
  const bool limited = frame.color_range == AVCOL_RANGE_MPEG;
  const int shift = 16 - format.comp[0].depth;
  const double black = limited ? 16 * 256 : 0;
  const double white = limited ? 235 * 256 : 65535;
  // The converter fills the low bits with the high ones, which a limited range does not expect.
  const double filled = limited && shift > 0 ? 65535.0 / (65536 - (1 << shift)) : 1;
  cv::Mat grey;
  scaled(frame, AV_PIX_FMT_GRAY16, CV_16U, true, false)
      .convertTo(grey, CV_8U, 255 / (white - black) / filled, -255 * black / (white - black));
  cv::cvtColor(grey, grey, cv::COLOR_GRAY2BGR);
  return grey;
}

VideoPicture Display::pictureOf(const AVFrame& frame, PixelForm form) {
  if (form == PixelForm::Bgr || !hasPlainPlanes(frame) || frame.linesize[0] < 0) {
    // Stored goldens were made with the converter's quicker rounding.
    const cv::Mat image = shaped(bgrOf(frame, form != PixelForm::Bgr), frame);
    return {image.isContinuous() ? image : image.clone()};
  }
  if (form == PixelForm::Grey) return {greyOfLuma(shaped(planeOf(frame, 0, CV_8U), frame), colourOf(frame))};
  return {.planes = planesOf(frame)};
}

}  // namespace fragsight::media
