#include <libheif/heif.h>

#include <cstring>
#include <memory>
#include <opencv2/imgproc.hpp>

#include "engine/fail.hpp"
#include "toolkit/media/full/decoders.hpp"

namespace fragsight::media {
namespace {

template <typename Object, auto Release>
using HeifOwner = std::unique_ptr<Object, decltype([](Object* object) { Release(object); })>;

void require(const heif_error& outcome) {
  if (outcome.code == heif_error_Ok) return;
  if (outcome.subcode == heif_suberror_End_of_data) failAsCutShort();
  if (outcome.code == heif_error_Unsupported_feature)
    fail(ErrorKind::File, "this machine's libheif cannot decode it ({})", outcome.message);
  failAsDamaged(outcome.message);
}

/// Applies the file's crop and turns. Nothing if libheif is too old to mirror the picture.
cv::Mat decodePrimaryImage(std::string_view file, const Admit& admit) {
  const HeifOwner<heif_context, heif_context_free> context(heif_context_alloc());
  require(heif_context_read_from_memory_without_copy(context.get(), file.data(), file.size(), nullptr));
  heif_image_handle* primary = nullptr;
  require(heif_context_get_primary_image_handle(context.get(), &primary));
  const HeifOwner<heif_image_handle, heif_image_handle_release> handle(primary);
  admitSize(admit, heif_image_handle_get_width(primary), heif_image_handle_get_height(primary));

  const HeifOwner<heif_decoding_options, heif_decoding_options_free> options(heif_decoding_options_alloc());
  options->convert_hdr_to_8bit = 1;
  heif_image* decoded = nullptr;
  const heif_error outcome =
      heif_decode_image(primary, &decoded, heif_colorspace_RGB, heif_chroma_interleaved_RGB, options.get());
  if (outcome.code != heif_error_Ok && std::strstr(outcome.message, "only mirror") != nullptr) return {};
  require(outcome);
  const HeifOwner<heif_image, heif_image_release> image(decoded);
  int step = 0;
  std::uint8_t* rgb = heif_image_get_plane(decoded, heif_channel_interleaved, &step);
  const cv::Size size(heif_image_get_width(decoded, heif_channel_interleaved),
                      heif_image_get_height(decoded, heif_channel_interleaved));
  cv::Mat bgr;
  cv::cvtColor(cv::Mat(size, CV_8UC3, rgb, step), bgr, cv::COLOR_RGB2BGR);
  return bgr;
}

/// libheif 1.15 mirrors only 8 bits, and does not tell the axis. The mirror is always the last transform, so it can be
/// hidden from libheif, and made afterwards.
StoredImage decodeBeforeMirror(std::string file) {
  using namespace std::string_view_literals;
  constexpr std::string_view kMirror = "\0\0\0\x09imir"sv;
  constexpr std::string_view kPadding = "\0\0\0\x09skip"sv;
  int orientation = 0;
  for (std::size_t at = 0; (at = file.find(kMirror, at)) != std::string::npos;) {
    if (orientation == 0) orientation = (file[at + kMirror.size()] & 1) != 0 ? 2 : 4;
    file.replace(at, kPadding.size(), kPadding);
  }
  return {decodePrimaryImage(file, [](cv::Size /*admittedAlready*/) {}), orientation};
}

}  // namespace

bool startsAsHeif(std::string_view start) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(start.data());
  const int length = static_cast<int>(std::min<std::size_t>(start.size(), 1024));
  return length >= 12 && (heif_check_filetype(bytes, length) == heif_filetype_yes_supported ||
                          heif_has_compatible_brand(bytes, length, "mif1") == 1);
}

StoredImage decodeHeif(const FileBytes& file, const Admit& admit) {
  if (!startsAsHeif(file.text())) return {};
#if LIBHEIF_HAVE_VERSION(1, 13, 0)
  // It loads the codecs where they are plug-ins. One that fails shows when a picture needs it.
  [[maybe_unused]] static const heif_error loaded = heif_init(nullptr);
#endif
  // EXIF only repeats the file's own turns, and the standard says to ignore it.
  const cv::Mat image = decodePrimaryImage(file.text(), admit);
  return image.empty() ? decodeBeforeMirror(std::string(file.text())) : StoredImage{image};
}

}  // namespace fragsight::media
